"""Files as people save them give the clean file's study, or a message that names the cause."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

import romgl_mini as rm
from romgl_mini.files import text
from romgl_mini.studies import tables as limits

pytestmark = pytest.mark.filterwarnings("error")

GENES = "gene,a,b,c,d\nCD4,1.5,2,3,4\nSEPT7,5,6.25,7,8\nLYZ,9,10,-11,1200.5\n"
CELLS = "sample,CD4,SEPT7,LYZ\na,1.5,5,9\nb,2,6.25,10\nc,3,7,-11\nd,4,8,1200.5\n"
SHEET = "sample,state\na,B cell\nb,B cell\nc,T\nd,T\n"
STATES = ["B cell", "B cell", "T", "T"]
VALUES = [[1.5, 5, 9], [2, 6.25, 10], [3, 7, -11], [4, 8, 1200.5]]
TABS = GENES.replace(",", "\t")
EUROPEAN = GENES.replace(",", ";").replace(".", ",")


def beside(table, cells, at=0):
    """Insert a column into a CSV table."""
    rows = [line.split(",") for line in table.splitlines()]
    return "".join(",".join([*row[:at], str(c), *row[at:]]) + "\n" for row, c in zip(rows, cells))


GCT = "#1.2\n3\t4\n" + beside(GENES, ["Description", "na", 7, ""], 1).replace(",", "\t")
GEO = (
    '!Series_title\t"Simulated, for a test"\n\n!Sample_title\t"w"\t"x"\t"y"\t"z"\n'
    '!Sample_characteristics_ch1\t"cell type: B cell"\t"batch: 1"\t"cell type: T"\t"cell type: T"\n'
    '!Sample_characteristics_ch1\t"batch: 2"\t"cell type: B cell"\t"batch: 1"\t""\n'
    "!series_matrix_table_begin\n{}!series_matrix_table_end\n"
)


@pytest.fixture
def read(tmp_path):
    def read(expression=GENES, sheet=SHEET, lineage=None, *, sheet_name="s.csv", **options):
        paths = []
        for name, content in [("x.csv", expression), (sheet_name, sheet), ("l.csv", lineage)]:
            paths.append(None if content is None else tmp_path / name)
            if content is not None:
                paths[-1].write_bytes(content.encode() if isinstance(content, str) else content)
        return rm.read_study(*paths, **options)

    return read


def assert_clean(study, states=STATES):
    assert study.expression.columns.tolist() == ["CD4", "SEPT7", "LYZ"]
    assert study.expression.to_numpy().tolist() == VALUES
    assert study.states.tolist() == states


def test_shipped_files_match_pandas_and_are_described(pbmc, capsys):
    study = rm.read_study(*rm.datasets.pbmc_files())
    np.testing.assert_allclose(study.expression, pbmc.expression, rtol=1e-15)
    assert study.expression.columns.tolist() == pbmc.expression.columns.tolist()
    assert study.states.to_dict() == pbmc.states.to_dict()
    assert list(study.lineage.edges) == list(pbmc.lineage.edges)
    said = capsys.readouterr().out
    assert "700 samples x 765 genes" in said and "10 states" in said


SAME = {
    "genes are rows": GENES,
    "genes are columns": CELLS,
    "gzip under any name": gzip.compress(GENES.encode()),
    "tabs": TABS,
    "spaces": GENES.replace(",", "  "),
    "byte-order mark and CRLF": "\ufeff" + GENES.replace("\n", "\r\n"),
    "CR": GENES.replace("\n", "\r"),
    "sep line": "sep=;\n" + EUROPEAN,
    "decimal commas": EUROPEAN,
    "decimal commas with tabs": TABS.replace(".", ","),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands commas": GENES.replace("1200.5", '"1,200.5"'),
    "titles": 'My data, v2,,,\n,,,,\n# a comment,"with, a, quote, and, more\n' + GENES,
    "group names": ",treated,,,control\n" + GENES,
    "blank rows and spaces": GENES.replace(",", " , ").replace("\n", "\n \n"),
    "empty columns": beside(GENES, [""] * 4).replace("\n", ",,\n") + ",,,,,,\n",
    "hash header": "#" + GENES,
    "pandas index": GENES.removeprefix("gene"),
    "pandas row numbers": beside(GENES, ["", 0, 1, 2]),
    "pandas row numbers twice": beside(beside(CELLS, ["Unnamed: 0", *"0123"]), ["", *"0123"]),
    "R row numbers": beside(CELLS, ['""', '"1"', '"2"', '"5"', '"7"']),
    "R short header": TABS.removeprefix("gene\t"),
    "R short header, spaces": CELLS.removeprefix("sample,").replace(",", " "),
    "description": beside(GENES, ["Description", '"one, two\nthree"', "7", ""], 1),
    "featureCounts": beside(beside(GENES, ["Length", 9, 8, 7], 1), ["Chr", 1, "X", 2], 1),
    "last column of words": beside(GENES, ["biotype", "x", "y", "x"], 5),
    "batch": beside(CELLS, ["batch", 1, 2, 1, 2], 4),
    "GCT 1.2": GCT,
    "GEO": GEO.format(TABS),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_of_the_expression(read, form):
    assert_clean(read(SAME[form]))


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,state\nd,T\nc,T\nb,B cell\na,B cell\n",
        SHEET.removeprefix("sample,state\n"),
        SHEET.removeprefix("sample"),
        SHEET.removeprefix("sample,"),
        SHEET.replace("state", "tissue"),
        SHEET.replace("b,B cell", "b\u200b, B\xa0cell "),
        "# id: the sample, as sent\n" + SHEET,
        "Exported,2024-01-02\n\n" + SHEET,
        beside(SHEET, ["", 1, 2, 3, 4]),
        beside(SHEET, ["donor", *"pqpq"]),
        beside(SHEET, ["notes", "", "", "late", ""], 2),
    ],
)
def test_forms_of_the_sample_table(read, sheet):
    assert_clean(read(GENES, sheet))


def test_states_inside_the_expression(read):
    assert_clean(read(beside(CELLS, ["state", *STATES], 4), None))
    assert_clean(read(beside(CELLS, ["State", *STATES]), None))
    assert_clean(read(GENES.replace("\n", "\nstate,B cell,B cell,T,T\n", 1), None))
    days = ["01", "01", "02", "02"]
    assert_clean(read(beside(CELLS, ["day", *days], 1), None, state_column="day"), days)
    unnamed = pd.DataFrame(VALUES, columns=["CD4", "SEPT7", "LYZ"]).assign(state=STATES)
    assert_clean(read(unnamed.to_csv(index=False), None))
    assert_clean(read(unnamed.to_csv(), None))


@pytest.mark.parametrize("names", [["NA", "001", "1e5", "TRUE"], ["1", "2", "3", "4"]])
@pytest.mark.parametrize("turn", [False, True])
def test_names_stay_text(read, names, turn):
    table = pd.DataFrame(VALUES, names, ["NaN", "007", "1e3"])
    sheet = pd.DataFrame({"sample": names, "state": STATES})[::-1]
    study = read((table.T if turn else table).to_csv(), sheet.to_csv(index=False))
    assert study.expression.to_dict("split") == table.to_dict("split")
    assert study.states.to_dict() == dict(zip(names, STATES))


def test_sample_names_that_r_changed(read):
    names = ["AAC-1", "2 b", "c+", "d"]
    sheet = pd.DataFrame({"sample": names, "state": STATES}).to_csv(index=False)
    study = read(GENES.replace("a,b,c", "AAC.1,X2.b,c."), sheet)
    assert_clean(study)
    assert study.expression.index.tolist() == names
    with pytest.raises(ValueError, match="'c-'"):
        read(GENES.replace("a,b,c", "AAC-1,2 b,c-"), sheet)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("", "is empty"),
        ("gene,a,b,c,d\n", "no rows"),
        ("just words\n", "no rows"),
        (SHEET, "too few columns of numbers"),
        (GENES.split("\n", 1)[1], "no header"),
        (GENES.replace(",b,", ",a,"), "repeated: 'a'"),
        (GENES.replace(",d", ",e"), "'e' of x.csv .* 'd' to spare"),
        (GENES.replace("a,b,c,d", "A,B,C,D"), "No sample of s.csv"),
        (GENES.replace("6.25", "low"), r"line 3 \('SEPT7'\), column 'b': 'low'"),
        (CELLS.replace("1.5", "low"), r"line 2 \('a'\), column 'CD4': 'low'"),
        (CELLS.replace("2,6.25,10", "2,,"), "'b' lack most .* cut short"),
        (GENES.replace("6.25", "6,25"), "line 3: 6 cells"),
        (CELLS.replace(",LYZ", ""), "a cell shorter"),
        (GENES.replace("SEPT7", '"SEPT7'), "line 3: a quote"),
        ("gene;a;b;c;d\nx;1,234;2;3;4\ny;1;2;3;5\n", "'1,234' may be a decimal mark"),
        ("gene;a;b;c;d\nx;1.234;2;3;4\ny;1;2;3;5\n", "'1.234' may be a decimal mark"),
        (EUROPEAN.replace("1,5", "1.500"), "has a comma, but '1.500'"),
        (gzip.compress(GENES.encode(), mtime=0)[:-12], "cut short"),
        (GENES.encode("utf-16"), "not UTF-8"),
        (GENES.replace("LYZ", "é").encode("latin-1"), "not UTF-8"),
        (GCT.replace("3\t4\n", "4\t4\n", 1), "promises 4 genes"),
        (GEO.format("ID_REF\ta\tb\tc\td\n"), "empty table.*supplementary"),
        (GEO.format(TABS)[:-30], "cut short"),
    ],
)
def test_bad_expression_is_named(read, expression, message):
    with pytest.raises(ValueError, match=message):
        read(expression)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET + "a,T\n", "repeated: 'a'"),
        (SHEET.replace("c,T", "c,"), "'c' have no state"),
        (beside(SHEET.replace("state", "type"), ["sex", *"FMFM"], 2), "'type', 'sex'"),
    ],
)
def test_bad_sample_table_is_named(read, sheet, message):
    with pytest.raises(ValueError, match=message):
        read(GENES, sheet)


def test_the_corner_decides_when_both_axes_match(read):
    table, sheet = ",1,2,3\n1,4,5,6\n2,7,8,9\n3,1,5,2\n", "sample,state\n1,B\n2,B\n3,B\n"
    assert read(table, sheet).expression["1"].tolist() == [4, 5, 6]
    assert read("sample" + table, sheet).expression["1"].tolist() == [4, 7, 1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        *[([GENES.replace("SEPT7", d)], "dates") for d in ["7-Sep", "Sep-07", "2024-09-07"]],
        ([GENES.replace("LYZ", "CD4.1")], "R or pandas renamed"),
        ([GENES, SHEET + "e,T\n"], "'e' are not in x.csv"),
        ([GENES, SHEET.replace("d,T", "d,t")], "differ only in case"),
        ([GENES, SHEET.replace("d,T", "d,NA")], "'NA' was read as"),
        ([GENES, SHEET, "stem,root\nroot,B cell\nRoot,T\n"], "No path joins 'T'"),
    ],
)
def test_doubts_are_warned_of(read, files, message):
    with pytest.warns(rm.DataWarning, match=message):
        read(*files)


def test_workbooks_and_missing_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    for name, message in [("x.xlsx", "not a workbook"), ("y", "not exist"), ("", "no matrix")]:
        with pytest.raises(ValueError, match=message):
            rm.read_study(tmp_path / name)


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_GENES", 2)
    with pytest.raises(ValueError, match="past the limit"):
        read(GENES.replace("6.25", "not yet parsed"))
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    for content in [GENES * 100, gzip.compress(GENES.encode() * 100)]:
        with pytest.raises(ValueError, match="GB of text"):
            read(content)


@pytest.mark.parametrize("labels", ["0 0 1 1", "1 1 2 2", "B\tB\tT\tT", "y y x x"])
@pytest.mark.parametrize("expression", [GCT, GENES, CELLS])
def test_cls_conventions(read, expression, labels):
    assert_clean(read(expression, f"4 2 1\n# B T\n{labels}\n", sheet_name="s.cls"), list("BBTT"))


def test_doubtful_cls(read):
    with pytest.warns(rm.DataWarning, match="by number"):
        assert_clean(read(GCT, "4 2 1\n#B T\n1 1 0 0\n", sheet_name="s.cls"), list("TTBB"))
    for cls, message in [
        ("3 2 1\n# B T\n0 0 1\n", "labels 3 samples"),
        ("4 2 1\n# B T\n0 0 1\n", "promises 4"),
        ("#numeric\n#dose\n1 2 3 4\n", "not a CLS file of classes"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(GCT, cls, sheet_name="s.cls")


def test_gct_13_and_geo_hold_their_own_states(read):
    table = beside(beside(GENES, ["entrez", 920, 989, 4069], 1), ["title", *"xyz"], 1)
    table = table.replace("\n", "\nkind,na,na,B cell,B cell,T,T\n", 1).replace(",", "\t")
    assert_clean(read("#1.3\n3\t4\t2\t1\n" + table, None))
    study = read(GEO.format(TABS), None)
    assert_clean(study)
    assert study.sample_info["batch"].tolist() == ["2", "1", "1", ""]


@pytest.mark.parametrize(
    "lineage",
    [
        "parent,child\nstem,B cell\nstem,T\n",
        "stem,B cell\nstem,T\n",
        "mother\tdaughter\nstem\tB cell\nstem\tT\n",
        "parent,child\n,stem\nstem,B cell\nstem,T\n",
        "NA,stem\nstem,B cell\nstem,T\n",
        "Our tree\nstate,parent,notes\nstem,,root\nB cell,stem,\nT,stem,\n",
        "child;parent\nstem;\nB cell;stem\nT;stem\n",
        '"","parent","child"\n"1","stem","B cell"\n"2","stem","T"\n',
        '"parent" "child"\n"1" "stem" "B cell"\n"2" "stem" "T"\n',
        ",0,1\n0,stem,B cell\n1,stem,T\n",
    ],
)
def test_forms_of_the_lineage(read, lineage):
    graph = read(GENES, SHEET, lineage).lineage
    assert list(graph) == ["stem", "B cell", "T"]
    assert list(graph.edges) == [("stem", "B cell"), ("stem", "T")]


def test_bad_lineage_is_named(read):
    for lineage, message in [
        ("stem,B cell\n", "lacks the states 'T'"),
        ("stem,B cell,T\n", "two columns"),
        ("x,y\ny,z\n", "none of the study's states"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(GENES, SHEET, lineage)


@pytest.mark.parametrize("marks", [("", ""), ("!platform_table_begin\n", "!platform_table_end\n")])
def test_read_table_takes_a_platform(tmp_path, marks):
    rows = "ID\tGene Symbol\tNote\n001\tA /// B\n2_at\t\n3_at\tNA\tx\n4_at\n"
    (tmp_path / "p.txt").write_text(f"#ID = the probe\n#Gene Symbol = \n{marks[0]}{rows}{marks[1]}")
    table = rm.read_table(tmp_path / "p.txt")
    assert table["ID"].tolist() == ["001", "2_at", "3_at", "4_at"]
    assert table["Gene Symbol"].tolist() == ["A /// B", "", "NA", ""]
