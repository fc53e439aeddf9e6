from io import BufferedReader, BytesIO

import pytest

from scrapy_charset.sources.url_lists import read_url_list

A, B = "https://a.example/p,1;x", "https://b.example/"


def urls_in(name, text):
    return read_url_list(name, BufferedReader(BytesIO(text.encode()))).urls


@pytest.mark.parametrize("name", ["urls.csv", "-"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n",
        f'sep=,\r\nURL,Note\r\n"{A}",first\r\n{B},\r\n',
        f'\ufeff"sep=|"\n{A}|1\n{B}|2',
        f'Shop;Website;Pages\nAmazon.com;"{A}";1,5\nB, Inc.;{B};2\n;;\n',
        f'Our sites,\n,\nName,Start here\n"two\nlines","{A}"\nnone yet,\nb,{B}\n',
        f"Links\tOwner\n{A}\tann@a.example\n{B}\n",
        f'"{A}",Big shop\n{B},Small shop',
        f"Our sites\n\nStart URL\n{A}\n# one, two\n{B};\n",
    ],
    ids=range(8),
)
def test_the_column_of_addresses_is_found(name, text):
    assert list(urls_in(name, text)) == [A, B]


def test_only_a_csv_file_is_split_where_each_line_could_be_one_address():
    text = "https://a.example/,7\nhttps://b.example/,8\n"
    assert urls_in("a.csv", text) == {"https://a.example/": 1, "https://b.example/": 2}
    assert list(urls_in("a.txt", text)) == text.split()
    assert list(urls_in("a.txt", "a.example,7\nb.example,8")) == ["a.example", "b.example"]


def test_a_line_that_is_no_address_is_kept_for_the_caller_to_name():
    assert urls_in("a.txt", f"not a site\n{B}\nnor this") == {"not a site": 1, B: 2, "nor this": 3}


def test_a_heading_alone_is_no_site():
    assert urls_in("a.csv", "name,url\n") == urls_in("a.txt", "Website\n") == {}
