"""Tables that hold more than genes, or less: labels, symbols, gaps, and no states."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from test_files import CELLS, GENES, SHEET, VALUES, assert_clean, beside, read

import romgl_mini as rm

__all__ = ["read"]
pytestmark = pytest.mark.filterwarnings("error")
ALL = ["all"] * 4


@pytest.fixture
def counts():
    values = np.random.default_rng(0).poisson(20, (20, 10))
    table = pd.DataFrame(values, [f"s{i}" for i in range(20)], [f"g{i}" for i in range(10)])
    return table.rename_axis("sample")


def states_of(table):
    return pd.Series(list("AB") * 10, table.index, name="state").to_csv()


@pytest.mark.parametrize("names", [["umap_1", "umap_2"], ["tSNE1", "tSNE2"], ["x", "score"]])
def test_an_embedding_is_set_aside(read, counts, names):
    extra = pd.DataFrame(np.random.default_rng(1).normal(size=(20, 2)), counts.index, names)
    study = read(counts.join(extra).to_csv(), None)
    assert study.expression.columns.tolist() == counts.columns.tolist()
    assert f"'{names[0]}', '{names[1]}'" in " ".join(study.history)


@pytest.mark.parametrize("turn", [False, True])
def test_genes_named_like_labels_are_genes(read, counts, turn):
    table = counts.rename(columns={"g0": "rin", "g1": "sd"}).rename_axis(None)
    study = read((table.T if turn else table).to_csv(), states_of(counts))
    assert study.expression.columns.tolist() == table.columns.tolist()
    table["rin"] = [7.5, 9] * 10
    assert "rin" in read((table.T if turn else table).to_csv(), states_of(counts)).sample_info


def test_symbols_are_shown_beside_ids(read):
    table = "gene_id,gene_name,a,b,c,d\nE1,X,1,2,3,4\nE2,Y,2,1,4,3\nE3,Y,5,5,1,2\nE4,,1,1,2,7\n"
    assert list(read(table).expression) == ["X", "Y_E2", "Y_E3", "E4"]
    assert list(read(table + "E1,X,1,1,1,1\n").expression["X"]) == [2, 3, 4, 5]
    assert_clean(read(beside(GENES, ["gene name", "a receptor", "septin 7", "lysozyme"], 1)))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["7,5", "8", "", "9,25"], [7.5, 8, np.nan, 9.25]),
        (["1,200,300", "2,500", "900", "1,000"], [1200300, 2500, 900, 1000]),
    ],
)
def test_commas_in_a_sample_table(read, cells, numbers):
    sheet = beside(SHEET, ["RIN", *(f'"{cell}"' for cell in cells)], 2)
    np.testing.assert_array_equal(pd.to_numeric(read(GENES, sheet).sample_info["RIN"]), numbers)


def test_commas_that_are_not_decimal_marks_are_kept(read):
    lanes = beside(SHEET, ["lanes", '"1,2,3"', '"1,2"', 1, 2], 2)
    assert read(GENES, lanes).sample_info["lanes"].tolist() == ["1,2,3", "1,2", "1", "2"]
    with pytest.warns(rm.DataWarning, match="'reads' was kept as text.*'1,234'"):
        read(GENES, beside(SHEET, ["reads", '"1,234"', 5, 6, 7], 2))


def test_scattered_gaps_cost_no_gene(read, counts):
    table = counts.mask(np.eye(20, 10, dtype=bool))
    study = read(table.to_csv(), states_of(counts))
    assert study.expression.shape == (20, 10)
    assert study.expression.loc["s1", "g1"] == table["g1"][1::2].median()
    assert "Filled 10 missing values" in study.history[-1]


@pytest.mark.parametrize(("turn", "name"), [(False, "s19"), (True, "g9")])
def test_a_row_that_is_cut_short_is_named(read, counts, turn, name):
    text = (counts.T if turn else counts).to_csv()
    with pytest.warns(rm.DataWarning, match=f"'{name}' are cut short"):
        read(text[:-5], states_of(counts))


def test_a_sample_that_lacks_most_values_is_named(read, counts):
    table = counts.astype(float)
    table.iloc[4, 2:] = np.nan
    with pytest.raises(ValueError, match="'s4' lack most.*--ignore-columns"):
        read(table.T.to_csv(), states_of(counts))
    assert len(read(table.T.to_csv(), states_of(counts), ignore="s4").states) == 19


@pytest.mark.parametrize(
    "table",
    [
        GENES,
        CELLS,
        GENES.removeprefix("gene"),
        beside(GENES, ["biotype", *"xxx"], 1),
        beside(CELLS.removeprefix("sample"), ["batch", *"1122"], 1),
        beside(CELLS, ["title", *"wxyz"], 1),
    ],
)
def test_no_states_are_one_state(read, table):
    study = read(table, None)
    assert_clean(study, ALL)
    assert "1 state, since none were given: all (4)." in study.history
    assert ("Took the rows for genes" in " ".join(study.history)) == table.startswith(",a")


def test_columns_that_could_be_states(read):
    table = beside(CELLS.removeprefix("sample"), ["tissue", *"xxyy"], 1)
    assert_clean(read(table, None), list("xxyy"))
    with pytest.raises(ValueError, match="Which column.*'tissue', 'sex'"):
        read(beside(table, ["sex", *"FMFM"], 2), None)
    with pytest.raises(ValueError, match="sample names are repeated: 'x'"):  # and never summed
        read("tissue,CD4,LYZ,FOS\nx,1,2,3\nx,2,2,1\ny,1,5,4\ny,3,1,1\n", None)
    with pytest.raises(ValueError, match="no column 'kind'"):
        read(GENES, None, state_column="kind")
    with pytest.raises(ValueError, match="names or a gene's counts"):
        read("FOS,CD4,LYZ,state\n7,1,2,x\n3,2,2,x\n9,1,5,y\n4,3,1,y\n", None)


def test_unlisted_columns_can_be_set_aside(read):
    table = beside(beside(GENES, ["Peptides a", 3, "1;2", 5], 1), ["Cover [%]", 1, 2, 3], 3)
    with pytest.raises(ValueError, match="'Peptides a'.*--ignore-columns.*--only-listed"):
        read(table)
    assert_clean(read(table, only_listed=True))
    assert_clean(read(table, None, ignore=["Peptides *", "Cover [%]"]), ALL)
    assert_clean(read(beside(CELLS, ["weight", *"1234"], 2), ignore=["weight"]))
    with pytest.warns(rm.DataWarning, match="no column or sample 'e'"):
        read(ignore=["e"])
    with pytest.raises(ValueError, match="needs a sample table"):
        read(GENES, None, only_listed=True)
    with pytest.raises(ValueError, match="under 3 samples"):
        read(ignore="*")


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    values, samples, notes = book.active, book.create_sheet("samples"), book.create_sheet("notes")
    for row in [["sample", "CD4", "SEPT7", "LYZ"], *([n, *v] for n, v in zip("abcd", VALUES))]:
        values.append(row)
    for row in [["Our samples"], ["sample", "state"], ["a", "B cell"], ["b"], ["c", "T"], ["d"]]:
        samples.append(row)
    for span in "A1:B1", "B3:B4", "B5:B6":
        samples.merge_cells(span)
    notes["A1"], values["XFD3000"] = "a note", " "
    book.save(tmp_path / "x.xlsx")
    return tmp_path / "x.xlsx"


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {part: change(parts[part])}).items():
            archive.writestr(name, content)


def test_merged_cells_are_filled_and_other_worksheets_are_not_read(workbook):
    rewrite(workbook, "xl/worksheets/sheet3.xml", lambda xml: xml.replace(b"<row", b"<row <"))
    assert_clean(rm.read_study(f"{workbook}#Sheet", f"{workbook}#samples"))


def test_a_workbook_that_openpyxl_cannot_read(workbook):
    rewrite(workbook, "xl/styles.xml", lambda xml: re.sub(rb"<fill>.*?</fill>", b"<fill/>", xml))
    with pytest.raises(ValueError, match="x.xlsx is not a workbook as Excel"):
        rm.read_study(f"{workbook}#Sheet")
