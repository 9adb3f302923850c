solfft_test(emulator SOURCES emulator_test.cpp USES solfft_device solfft_asan_runtime)
solfft_test(compiler SOURCES compiler_test.cpp USES solfft_device)
