solfft_component(test_support SOURCES expect_correct.cpp USES solfft_client_common GTest::gtest)
target_include_directories(solfft_test_support PUBLIC ..)
