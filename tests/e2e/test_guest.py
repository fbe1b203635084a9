from pathlib import Path


def test_the_guests_own_tests_pass_in_a_sandbox(kernel):
    kernel.run(f'%import "{Path(__file__).parent.parent / "guest"}"')
    result = kernel.run(
        "!PYTHONPATH=/bancada/guest python -m pytest -q --tb=short -p no:cacheprovider guest"
    )
    assert result.status == "ok", result.stream("stdout")
    assert " passed" in result.stdout
