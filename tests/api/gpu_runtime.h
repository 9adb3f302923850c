#pragma once

#include "support/expect_correct.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace solfft {

/// Calls a function of the GPU driver that the test device has loaded, as a host program would.
template <class... Args>
int call_driver(const char* hip_name, const char* cuda_name, Args... args) {
    const char* name = test_device()->target().dialect == Dialect::amd ? hip_name : cuda_name;
    for (const char* file :
         {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"})
        if (void* library = dlopen(file, RTLD_NOW | RTLD_NOLOAD))
            if (void* function = dlsym(library, name))
                return reinterpret_cast<int (*)(Args...)>(function)(args...);
    throw std::runtime_error(std::string("the driver has no ") + name);
}

/// Makes the test device this thread's current one.
inline void enter_gpu() {
    const std::string name = test_device()->name();
    const int index = std::stoi(name.substr(name.find(':') + 1));
    if (test_device()->target().dialect == Dialect::amd) {
        ASSERT_EQ(call_driver("hipSetDevice", "", index), 0);
    } else {
        void* context = nullptr;
        ASSERT_EQ(call_driver("", "cuDevicePrimaryCtxRetain", &context, index), 0);
        ASSERT_EQ(call_driver("", "cuCtxSetCurrent", context), 0);
    }
}

class GpuTest : public testing::Test {
protected:
    void SetUp() override {
        if (!is_gpu(*test_device())) GTEST_SKIP() << "needs a GPU";
        enter_gpu();
    }
};

} // namespace solfft
