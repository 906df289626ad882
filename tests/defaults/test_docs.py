from tests.defaults.write_docs import PAGE, page


def test_the_page_of_defaults_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python -m tests.defaults.write_docs"
