import jupyter_kernel_test
import pytest


@pytest.fixture(scope="class", autouse=True)
def in_a_scratch_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("protocol"))
        yield


class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = "bancada"
    language_name = "plaintext"
    file_extension = ".txt"
    code_hello_world = "%%python\nprint('hello, world')"
    code_stderr = "!echo oops >&2"
    completion_samples = [{"text": "%exp", "matches": {"%export"}}]
    complete_code_samples = ["plot it", "%%python\n1\n"]
    incomplete_code_samples = ["%%python\nfor x in y:"]
    code_generate_error = "%nosuchmagic"  # a cell with code would add its receipt
    code_execute_result = [{"code": "%%python\n6 * 7", "result": "42"}]
    code_display_data = [
        {"code": "%%python\nimport pandas\ndisplay(pandas.Series([1]))", "mime": "text/html"}
    ]
    supported_history_operations = ("tail",)
    code_inspect_sample = "%import"
    code_clear_output = "%%python\nfrom IPython.display import clear_output\nclear_output()"
    test_pager = None  # there is no pager
