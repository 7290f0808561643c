import pytest

pytest.register_assert_rewrite("project.installs")
