"""Files of single cells: Cell Ranger's and AnnData's, with their symbols and other features."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

import romgl_mini as rm
from romgl_mini.files import tenx
from romgl_mini.studies import tables as limits

pytestmark = pytest.mark.filterwarnings("error")

COUNTS = np.random.default_rng(0).poisson(1.5, (12, 6))
BARCODES = [f"AAC{letter}-1" for letter in "ABCDEFGHIJKL"]
IDS = [f"ENSG{n}" for n in range(6)]
SYMBOLS = ["CD4", "TBCE", "TBCE", "", "LYZ", "CD4"]
KINDS = ["Gene Expression"] * 5 + ["Antibody Capture"]
SHOWN = ["CD4", "TBCE_ENSG1", "TBCE_ENSG2", "ENSG3", "LYZ"]


def folder(path, version=3, prefix="", zipped=False):
    mmwrite(path / f"{prefix}matrix.mtx", sparse.coo_array(COUNTS[:, : 3 + version].T))
    features = zip(IDS, SYMBOLS, KINDS) if version == 3 else zip(IDS[:5], SYMBOLS)
    name = "features" if version == 3 else "genes"
    (path / f"{prefix}{name}.tsv").write_text("".join("\t".join(row) + "\n" for row in features))
    (path / f"{prefix}barcodes.tsv").write_text("\n".join(BARCODES) + "\n")
    for file in list(path.glob(f"{prefix}*")) * zipped:
        file.with_name(file.name + ".gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    return path


def h5(path, version=3, groups=("matrix",)):
    matrix = sparse.csc_array(COUNTS[:, : 3 + version].T.astype(np.uint32))
    lists = {"features/id": IDS, "features/name": SYMBOLS, "features/feature_type": KINDS}
    lists = lists if version == 3 else {"genes": IDS[:5], "gene_names": SYMBOLS[:5]}
    with h5py.File(path / "x.h5", "w") as file:
        for group in map(file.create_group, groups):
            for name in "data", "indices", "indptr", "shape":
                group[name] = getattr(matrix, name)
            for name, cells in (lists | {"barcodes": BARCODES}).items():
                group[name] = np.array(cells, "S")
    return path / "x.h5"


def cells():
    var = pd.DataFrame({"feature_name": SYMBOLS, "feature_types": KINDS}, IDS)
    return anndata.AnnData(sparse.csr_matrix(COUNTS), pd.DataFrame(index=BARCODES), var)


def h5ad(path, data=None):
    (cells() if data is None else data).write_h5ad(path / "x.h5ad")
    return path / "x.h5ad"


def assert_genes(study):
    values, samples, genes = study.table
    assert sparse.issparse(values)
    assert (samples.tolist(), genes.tolist()) == (BARCODES, SHOWN)
    np.testing.assert_array_equal(values.toarray(), COUNTS[:, :5])
    assert "share each of the symbols 'TBCE'" in " ".join(study.history)


FORMS = {
    "folder": folder,
    "gzipped, as GEO names it": lambda path: folder(path, prefix="GSM1_a_", zipped=True),
    "folder of version 2": lambda path: folder(path, 2),
    "h5": h5,
    "h5 of version 2": lambda path: h5(path, 2, ["GRCh38"]),
    "h5ad": h5ad,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(tmp_path, form):
    study = rm.read_study(FORMS[form](tmp_path))
    assert_genes(study)
    assert set(study.states) == {"all"}
    assert set(study.files) == {file.name for file in tmp_path.iterdir()}
    assert ("'Antibody Capture': 'CD4'" in " ".join(study.history)) == ("2" not in form)


@pytest.mark.parametrize("form", FORMS)
def test_a_sample_table_may_list_only_some_cells(tmp_path, form):
    path = FORMS[form](tmp_path)
    sheet = pd.DataFrame({"barcode": BARCODES[:3:-1], "state": list("AB") * 4})
    sheet.to_csv(tmp_path / "s.csv", index=False)
    with pytest.raises(ValueError, match="'AACA-1'.*--ignore-columns.*--only-listed"):
        rm.read_study(path, tmp_path / "s.csv")
    for options in {"only_listed": True}, {"ignore": "AAC[A-D]-1"}:
        study = rm.read_study(path, tmp_path / "s.csv", **options)
        np.testing.assert_array_equal(study.expression, COUNTS[4:, :5])
        assert study.states.to_dict() == dict(sheet.to_numpy())


@pytest.mark.parametrize("form", FORMS)
def test_the_size_is_checked_before_loading(tmp_path, monkeypatch, form):
    monkeypatch.setattr(tenx.OnDisk, "to_memory", None)
    monkeypatch.setattr(limits, "MAX_VALUES", 10)
    with pytest.raises(ValueError, match="past the limit"):
        rm.read_study(FORMS[form](tmp_path))


@pytest.mark.parametrize("form", FORMS)
def test_each_file_that_is_cut_short_is_named(tmp_path, form):
    path = FORMS[form](tmp_path)
    for file in tmp_path.iterdir():
        whole = file.read_bytes()
        file.write_bytes(whole[: len(whole) * 2 // 3])
        with pytest.raises(ValueError, match=file.name):
            rm.read_study(path)
        file.write_bytes(whole)


def test_several_matrices_need_a_choice(tmp_path):
    folder(folder(tmp_path, prefix="a_"), prefix="b_")
    with pytest.raises(ValueError, match="'a_matrix.mtx', 'b_matrix.mtx'"):
        rm.read_study(tmp_path)
    assert_genes(rm.read_study(tmp_path / "b_matrix.mtx"))
    (tmp_path / "b_barcodes.tsv").unlink()
    with pytest.raises(ValueError, match="needs b_barcodes.tsv"):
        rm.read_study(tmp_path / "b_matrix.mtx")
    with pytest.raises(ValueError, match="'hg19', 'mm10'.*--layer"):
        rm.read_study(h5(tmp_path, 2, ["hg19", "mm10"]))
    assert_genes(rm.read_study(tmp_path / "x.h5", layer="mm10"))
    with pytest.raises(ValueError, match="no 10x matrix"):
        rm.read_study(h5ad(tmp_path).rename(tmp_path / "x.h5"))


def test_a_study_of_anndata_follows_the_same_rules():
    data = cells()
    assert_genes(rm.Study(data, ["A"] * 12))
    data.var = pd.DataFrame({"feature_type": ["lncRNA"] + ["protein_coding"] * 5}, IDS)
    assert rm.Study(data, ["A"] * 12).table[2].tolist() == IDS


def test_only_the_matrix_and_its_names_are_needed(tmp_path):
    data = cells()
    data.raw, data.layers["counts"] = data.copy(), data.X.tocsc()
    with h5py.File(path := h5ad(tmp_path, data), "a") as file:
        del file["X"]
        file.create_group("uns/new").attrs.update({"encoding-type": "new", "encoding-version": "9"})
    assert_genes(rm.read_study(path))
    with h5py.File(path, "a") as file:
        del file["raw"]
    assert_genes(rm.read_study(path, layer="counts"))
    with pytest.raises(ValueError, match="'counts' with --layer"):
        rm.read_study(path)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, np.array])
def test_gaps_are_filled_alike_in_sparse_and_dense_files(tmp_path, form):
    values = np.random.default_rng(1).poisson(2, (20, 6)).astype(float)
    expected = values[:, :5].copy()
    values[3, 0], values[14, 2], values[:6, 5] = np.nan, np.inf, np.nan
    expected[3, 0] = np.sort(values[:10, 0])[4]
    expected[14, 2] = np.sort(values[10:, 2])[4]
    obs = pd.DataFrame({"state": np.repeat(["A", "B"], 10)}, list(map(str, range(20))))
    study = rm.read_study(h5ad(tmp_path, anndata.AnnData(form(values), obs)))
    assert sparse.issparse(study.table[0]) == (form is not np.array)
    np.testing.assert_array_equal(study.expression, expected)
