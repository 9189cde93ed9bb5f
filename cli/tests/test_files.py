"""everybit vectors and verify."""

import json
import random
import struct
import subprocess

import pytest
from conftest import PROGRAM, ROOT, paste

DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the outside test data is absent")


def vectors(*arguments):
    done = subprocess.run(
        [PROGRAM, "vectors", *arguments], capture_output=True, text=True, check=True
    )
    return [line.split() for line in done.stdout.splitlines()]


@pytest.fixture
def verify(everybit, tmp_path):
    def run(operation, content, *options):
        if isinstance(content, list):
            content = "".join(" ".join(row) + "\n" for row in content)
        (tmp_path / "got.txt").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return everybit("verify", operation, "got.txt", *options)

    return run


@pytest.mark.parametrize("operation", ["add:bf16:rtz", "convert:fp64:e3m2", "lt:fp16", "gelu:bf16"])
def test_every_format_comes_back_the_same(everybit, tmp_path, operation):
    checks = []
    for name in ["testfloat", "readmemh", "csv", "npy", "safetensors", "raw"]:
        said = everybit("vectors", operation, "--format", name, "--out", name).err
        files = [
            f"{name}/{file}"
            for file in json.loads((tmp_path / name / "manifest.json").read_text())["files"]
        ]
        assert f"{sum((tmp_path / file).stat().st_size for file in files):,} bytes" in said
        for options in ([], ["--manifest", name], ["--oracle", "mpfr"]):
            run = everybit("verify", operation, *files, *options)
            assert (run.status, run.check["verdict"]) == (0, "exact"), run.err
            checks.append([run.check[key] for key in ("inputs", "digest", "outcomes")])
    assert all(check == checks[0] for check in checks)


@pytest.mark.parametrize(
    ("operation", "layout"),
    [
        ("convert:e4m3fn:e5m2", "BBB"),
        ("lt:fp16", "HHBB"),
        ("convert:fp32:bf16", "IHB"),
        ("convert:fp64:fp16", "QHB"),
    ],
)
def test_raw_records_are_the_lines_packed(everybit, tmp_path, operation, layout):
    everybit("vectors", operation, "--tier", "quick", "--format", "raw", "--out", "raw")
    records = struct.iter_unpack("<" + layout, (tmp_path / "raw/vectors.bin").read_bytes())
    lines = vectors(operation, "--tier", "quick")
    assert list(records) == [tuple(int(word, 16) for word in line) for line in lines]


def test_a_recording_gets_what_its_kernel_gets(verify, check):
    rows = vectors("convert:fp32:bf16", "--inputs-only", "--tier", "quick")
    recorded = verify("convert:fp32:bf16", [[a, a[:4]] for (a,) in rows]).check
    live = check("truncates", "--tier", "quick").check
    for key in ("violations", "outcomes", "digest", "max_ulp", "diagnosis", "regions"):
        assert recorded[key] == live[key]
    example = recorded["examples"][0]
    assert example["replay"].endswith(f"# got.txt, line {example['index'] + 1}")
    assert paste(example["replay"]).returncode == 1


def test_a_fault_late_in_a_file_still_gets_its_cause(verify):
    rows = [["3F800000", "3F80"]] * 200_000 + [[f"{n << 16:08X}", "0000"] for n in range(1, 128)]
    diagnosis = verify("convert:fp32:bf16", rows).check["diagnosis"]
    assert diagnosis["causes"][0].startswith("flush-") and diagnosis["unexplained"] == 0


def test_exhaustive_only_with_every_distinct_input(verify):
    rows = vectors("mul:e4m3fn", "--tier", "quick")
    assert verify("mul:e4m3fn", rows).check["exhaustive"]
    random.Random(1).shuffle(rows)
    assert verify("mul:e4m3fn", rows + rows[:9]).check["exhaustive"]
    assert not verify("mul:e4m3fn", rows[1:] + rows[1:9]).check["exhaustive"]


def test_wrong_flags_fail_at_the_first_line_that_has_them(verify):
    rows = vectors("mul:fp16")
    random.Random(1).shuffle(rows)
    run = verify("mul:fp16", [[*row[:3], "00"] for row in rows])
    assert run.status == 1 and run.check["mismatches"] == 0
    assert run.check["examples"][0]["index"] == [row[3] != "00" for row in rows].index(True)


ROWS = [["3C00", "4000", "4200", "00"], ["0001", "7BFF", "7BFF", "01"]] * 300


def lines(form, end="\n"):
    return "".join(form.format(*row) + end for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} {} {}").lower().rstrip(),
        "\ufeffa,b,result,flags\r\n" + lines("0x{},0X{},0x{},0x{}", "\r\n"),
        "Run 12 of the adder\nin_a;in_b;sum;fl\n" + lines('"{}";"{}";"{}";"{}";'),
        "# ours\n\n" + lines("16'h{}\t16'h_{}  'h{} 5'h{} // fine", "\n\n"),
        "// 0x0\n@0\n" + lines("{}{}{}{}"),
        lines("{}_{}_{}_{}", "\r"),
        "flags result b a\n" + lines("{3} {2} {1} {0}"),
        lines("{} {} {} {}").replace("0001", "1").replace(" 00", " 0"),
        lines("{} {} {} {}", "\r\n").encode("utf-16"),
        "Run 2024-01-05 12:30\na[15:0],b[15:0],y[15:0],flags\n" + lines("{},{},{},{}"),
        "a0 b0 y0 z0\n" + lines("16'sh{} {} /* sum */ {} {}") + "/*\n3C00 4000 0000 00\n*/\n",
        ",a,b,result,flags\n" + lines("7,{},{},{},{}"),
        "// flags d b a\n" + lines("{3} {2} {1} {0}"),
        "a b d flags\n" + lines("{} {} {} 000{}"),
    ],
    ids=range(14),
)
def test_files_as_they_really_come(verify, text):
    clean = verify("add:fp16", ROWS).check
    assert (
        clean["verdict"] == "exact" and verify("add:fp16", text).check["digest"] == clean["digest"]
    )


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("3C00 4000 42x0 00\n", "line 601: result is '42x0', which has unknown (X) bits"),
        ("3C00 4000 ZZZZ 00\n", "undriven (Z)"),
        ("3C00 4000 14200 00\n", "too wide for fp16"),
        ("3C00 4000 4200 20\n", "too wide for the five flags"),
        ("3C00 4000 UUUU UU\n", "uninitialised (U)"),
        ("3C00,4000,,00\n", "is empty"),
        ("3C00 40", "cut short"),
        ("3C00 4000 4200 0", "cut short"),
        ("1.0 2.0 3.0 0\n", "'1.0' is not a bit pattern"),
        ("@7 3C00 4000 4200 00\n", "out of order"),
    ],
)
def test_a_bad_line_is_named(verify, last, cause):
    run = verify("add:fp16", lines("{} {} {} {}") + last)
    assert run.status == 2 and "got.txt, line 601" in run.err and cause in run.err


@pytest.mark.parametrize(
    "text",
    ["", "a,b,result\n", "3C00 4000\n", "3C0G 4000 4200\n3C00 4000 4200\n", "0" * 2**21],
    ids=range(5),
)
def test_no_such_file_passes(verify, text):
    assert verify("add:fp16", text).status == 2


@pytest.mark.parametrize(
    "first", ["3F80 UU", "0000 ERR", "7F80 inf", "FFFF ??", "UUUU UU", "no such value 38 00"]
)
def test_a_damaged_first_case_is_no_title(verify, first):
    run = verify("convert:bf16:e4m3fn", first + "\n3F80 38\n")
    assert run.status == 2 and "line 1" in run.err


def test_a_header_is_obeyed_or_refused(everybit, verify, tmp_path):
    assert verify("sub:e4m3fn", "a b d\n40 38 38\n").check["inputs"] == 1
    assert verify("sub:e4m3fn", "a,b,mine\n40,38,38\n").status == 0
    for header in ("b,a,mine", "a,b,result,time", "index,a,b,result"):
        row = "40,38,38,00"[: 3 * len(header.split(",")) - 1]
        assert "is unknown" in verify("sub:e4m3fn", f"{header}\n{row}\n").err
    assert "a header or a case" in verify("sub:e2m1", "a b d\n4 2 2\n").err
    (tmp_path / "first.csv").write_text("a,b,result\n40,38,38\n")
    for row, status in (("38,40,38", 0), ("40,38,38", 1)):
        (tmp_path / "second.csv").write_text(f"b,a,result\n{row}\n")
        assert everybit("verify", "sub:e4m3fn", "first.csv", "second.csv").status == status


def test_sign_extended_integers(verify):
    assert verify("convert:bf16:int4", "BF80 FF\nC000 FFFFFFFE\nBF80 F\n").status == 0
    assert verify("convert:bf16:int4", "BF80 1F\n").status == 2
    assert verify("convert:bf16:int4", "BF80 F7\n").status == 2


def test_a_manifest_brings_its_claim_and_columns(everybit, verify):
    for profile in ("arm", "riscv"):
        everybit("vectors", "mul:fp16", "--profile", profile, "--out", profile)
    arms = vectors("mul:fp16", "--profile", "arm")
    assert verify("mul:fp16", arms, "--manifest", "arm").status == 0
    assert verify("mul:fp16", arms, "--manifest", "riscv").status == 1
    assert verify("mul:fp16", arms, "--manifest", "riscv", "--profile", "arm").status == 0
    everybit("vectors", "f16_add", "--out", "loose")
    riscvs = vectors("add:fp16", "--profile", "riscv")
    assert verify("f16_add", riscvs, "--manifest", "loose", "-level", 1, "-errors", 0).status == 0
    for name, file in (("raw", "vectors.bin"), ("readmemh", "vectors.hex")):
        everybit(
            "vectors", "sub:e4m3fn", "--columns", "b,a,result", "--format", name, "--out", name
        )
        assert everybit("verify", "sub:e4m3fn", f"{name}/{file}", "--manifest", name).status == 0


def test_another_rounding_in_an_ordered_sweep_is_not_latency(verify):
    rows = vectors("convert:bf16:e8m4ieee:rtz", "--tier", "quick", "--columns", "a,result")
    run = verify("convert:bf16:e8m4ieee", rows)
    assert run.status == 1 and run.check["diagnosis"]["causes"] == ["rounding:rtz"]


@pytest.mark.parametrize("operation", ["mul:bf16", "convert:bf16:e4m3fn"])
def test_outputs_alone_with_a_manifest(everybit, verify, operation):
    everybit("vectors", operation, "--inputs-only", "--out", "pack", "--seed", 5)
    rows = vectors(operation, "--seed", "5")
    results = [row[-2:] for row in rows]
    manifest = ["--manifest", "pack/manifest.json"]
    padded = [[row[0].zfill(8)] for row in results]
    doubtful = [["00" + row[0]] for row in results]
    assert "could be a padded result" in verify(operation, doubtful, *manifest).err
    assert verify(operation, [["".join(row)] for row in results], *manifest).status == 0
    for content in (results, padded, [row[:1] for row in results], [row[:-1] for row in rows]):
        assert verify(operation, content, *manifest).status == 0
    short = verify(operation, results[:-1], *manifest)
    assert short.status == 3 and "the recording is short" in short.check["reason"]
    late = verify(operation, [["0", "0"]] * 3 + results[:-3], *manifest)
    assert late.status == 2 and "3 cases before" in late.err and "latency" in late.err
    gap = verify(operation, rows[:50] + rows[51:], *manifest)
    assert gap.status == 2 and "other operands" in gap.err
    gap = verify(operation, [row[:-1] for row in rows[:500] + rows[501:]], *manifest)
    assert gap.status == 2 and "line 501" in gap.err
    lost = verify(operation, results[:1000] + results[1001:], *manifest)
    assert lost.status == 2 and "line 10" in lost.err and "1 case after" in lost.err
    assert verify(operation, results + results[:1], *manifest).status == 2


@pytest.mark.parametrize(
    ("operation", "operands", "riscv", "arm", "x86"),
    [
        ("add:fp16", "7C00 FC00", "7E00 10", "7E00 10", "FE00 10"),
        ("add:fp16", "7E01 FC02", "7E00 10", "FE02 10", "7E01 10"),
        ("fma:fp16", "7E01 3C00 7E03", "7E00 00", "7E03 00", "7E01 00"),
        ("fma:fp16", "0000 7C00 7E01", "7E00 10", "7E00 10", "7E01 00"),
        ("convert:fp32:fp16", "FF802000", "7E00 10", "FE01 10", "FE01 10"),
        ("convert:fp32:fp16", "387FF800", "0400 01", "0400 03", "0400 01"),
        ("convert:fp16:int32", "7E00", "7FFFFFFF 10", "00000000 10", "80000000 10"),
        ("convert:fp16:int32", "7C00", "7FFFFFFF 10", "7FFFFFFF 10", "80000000 10"),
        ("convert:fp16:uint32", "C000", "00000000 10", "00000000 10", "FFFFFFFF 10"),
    ],
)
def test_profiles(verify, operation, operands, riscv, arm, x86):
    answers = {"riscv": riscv, "arm": arm, "x86": x86}
    for profile, right in answers.items():
        for answer in set(answers.values()):
            run = verify(operation, f"{operands} {answer}\n", "--profile", profile)
            is_unpinned = profile == "x86" and operands == "0000 7C00 7E01"
            assert run.status == (0 if answer == right or is_unpinned else 1)
        assert (
            verify(operation, vectors(operation, "--profile", profile), "--profile", profile).status
            == 0
        )


def test_profiles_settle_what_ieee_754_leaves_optional(verify):
    for operation, line in (
        ("fma:fp16", "0000 7C00 7E01 7E00 00\n"),
        ("fmin:fp16", "0 8000 0 0\n"),
    ):
        assert verify(operation, line).status == 0
        assert verify(operation, line, "--profile", "riscv").status == 1


def test_testfloats_words(verify):
    assert vectors("f16_mulAdd", "-rminMag", "-tininessbefore") == vectors(
        "fma:fp16:rtz:tininess=before", "--profile", "x86"
    )
    assert verify("f16_to_i32", "3E00 00000002 00\n").status == 0
    assert verify("f16_to_i32", "3E00 00000002 00\n", "-exact").status == 1
    assert verify("f16_add", "7C00 FC00 7E00 10\n").status == 0
    assert verify("f16_add", "7C00 FC00 7E00 10\n", "-checkNaNs").status == 1
    assert (
        verify("f16_lt_quiet", "7E00 0000 0 00\n").status
        == verify("f16_lt", "7E00 0000 0 10\n").status
        == 0
    )


def npy(descriptor, shape, data, fortran=False):
    header = repr({"descr": descriptor, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


@needs_data
def test_tensors_as_libraries_write_them(everybit, tmp_path):
    files = DATA / "files"
    (tmp_path / "wide.npy").write_bytes(
        npy(">f4", (2, 3), struct.pack(">6f", 0.5, 1, 1.5, -2, 3, -6))
    )
    for operation, source in [
        ("bf16", "bfloat16.npy"),
        ("bf16", "bfloat16_fortran.npy"),
        ("e5m2", "float8_e5m2.npy"),
        ("e2m1", "float4_e2m1fn.npy"),
        ("e4m3fnuz", "all_dtypes.safetensors:float8_e4m3fnuz"),
        ("e2m1", "all_dtypes.safetensors:float4_e2m1fn_x2"),
    ]:
        run = everybit("verify", f"convert:{operation}:fp32", files / source, "wide.npy")
        assert (run.status, run.check["inputs"]) == (0, 6)


def test_bad_tensors_are_refused(everybit, tmp_path):
    (tmp_path / "in.npy").write_bytes(npy("<i8", (2,), struct.pack("<2q", 0x3F80, 0x4000)))
    for content, cause in [
        (npy("<f4", (2,), bytes(8)), "holds fp32, and result is bf16"),
        (npy("|V2", (2,), bytes(3)), "cut short"),
        (npy("<u2", (3,), bytes(6)), "has the shape (3)"),
        (npy("<u4", (2,), b"\1" * 8), "element 0 is too wide"),
        (npy("<u2", (2**40, 2**40), b""), "too large"),
        (b"", "cut short"),
    ]:
        (tmp_path / "out.npy").write_bytes(content)
        run = everybit("verify", "roundtrip:bf16", "in.npy", "out.npy")
        assert run.status == 2 and "out.npy" in run.err and cause in run.err


def test_dot_products_under_a_model(everybit, verify):
    operation = "mma:bf16:fp32"
    everybit("vectors", operation, "--model", "hopper", "--inputs-only", "--out", "pack")
    rows = vectors(operation, "--model", "hopper")
    run = verify(operation, [row[-1:] for row in rows], "--manifest", "pack", "--model", "hopper")
    matches = run.check["accumulator"]["matches"]
    assert run.status == 0 and "hopper" in matches and "ampere" not in matches
    run = verify(operation, rows, "--model", "ampere")
    assert run.status == 1 and paste(run.check["replay"]).returncode == 1
    assert (
        verify(operation, vectors(operation, "--shape", "1x1x32"), "--manifest", "pack").status == 1
    )
    late = verify(operation, [["0"]] * 2 + [row[-1:] for row in rows[:-2]], "--manifest", "pack")
    assert late.status == 2 and "2 cases before" in late.err
    text = "".join(" ".join(row) + "\n" for row in rows[:9])
    assert "cut short" in verify(operation, text[:-4]).err
    assert "line 3" in verify(operation, [*rows[:2], rows[2][2:], *rows[3:9]]).err
    assert verify(operation, "a0 a1 b0 b1 c d\n3F80 0 3F80 0 0 3F800000\n").check["inputs"] == 1


@needs_data
@pytest.mark.parametrize(
    ("file", "unit"), [("a100-tf32-fp32", "ampere"), ("mi300x-bf16-fp32", "cdna3")]
)
def test_recordings_of_real_units_are_named(everybit, file, unit):
    run = everybit(
        "verify",
        "mma:" + file.split("-", 1)[1].replace("-", ":"),
        DATA / f"matrix-units/{file}.txt",
    )
    assert run.status == 0 and unit in run.check["accumulator"]["matches"]


def test_a_recorded_product(everybit, tmp_path):
    def save(name, shape, values):
        (tmp_path / name).write_bytes(npy("<f4", shape, struct.pack(f"<{len(values)}f", *values)))

    save("A.npy", (2, 3), [1, 2, 3, 4, 5, 6])
    save("B.npy", (1, 3), [1, 10, 100])
    command = ["verify", "gemm:fp32", "A.npy", "B.npy", "D.npy"]
    for last, status in [(654, 0), (653, 1)]:
        save("D.npy", (2, 1), [321, last])
        assert everybit(*command, "--layout", "nt").status == status
    assert "see --layout" in everybit(*command).err
