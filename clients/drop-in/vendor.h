// All that tells libsolfft_hipfft from libsolfft_cufft.
#pragma once

#include <array>
#include <cstdint>

namespace solfft::drop_in {

#ifdef SOLFFT_HIPFFT

#define SOLFFT_VENDOR_NAME(name) hipfft##name
using Handle = uintptr_t; // a pointer that programs never follow
constexpr Handle null_handle = 0;
constexpr const char* vendor = "hip";
constexpr std::array drivers = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                "libamdhip64.so"};
constexpr const char* current_card_function = "hipGetDevice";
constexpr std::array interface_version = {1, 0, 0};
constexpr int interface_version_number = 10000;

#else

#define SOLFFT_VENDOR_NAME(name) cufft##name
using Handle = int;
constexpr Handle null_handle = -1;
constexpr const char* vendor = "cuda";
constexpr std::array drivers = {"libcuda.so.1"};
constexpr const char* current_card_function = "cuCtxGetDevice";
constexpr std::array interface_version = {12, 0, 0};
constexpr int interface_version_number = 12000;

#endif

} // namespace solfft::drop_in
