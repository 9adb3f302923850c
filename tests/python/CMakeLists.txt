include(Pytest.cmake)
solfft_pytest(python)
