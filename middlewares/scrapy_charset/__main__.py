import sys

from scrapy_charset.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
