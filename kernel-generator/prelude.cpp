#include "kernel-generator/prelude.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace solfft {
namespace {

constexpr std::string_view arithmetic_text = R"(using size64 = unsigned long long;
#define DEVICE static __device__ __forceinline__

struct alignas(2 * sizeof(real)) cplx { real x, y; };
DEVICE cplx operator+(cplx a, cplx b) { return {a.x + b.x, a.y + b.y}; }
DEVICE cplx operator-(cplx a, cplx b) { return {a.x - b.x, a.y - b.y}; }
DEVICE cplx operator*(cplx a, cplx b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
DEVICE cplx operator*(cplx a, real b) { return {a.x * b, a.y * b}; }
DEVICE cplx plus_product(cplx c, cplx a, cplx b) { return {c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x}; }
DEVICE cplx conjugate(cplx a) { return {a.x, -a.y}; }
DEVICE cplx conjugate_if(bool flip, cplx a) { return flip ? conjugate(a) : a; }
DEVICE cplx times_i(cplx a) { return {-a.y, a.x}; }
DEVICE cplx real_part(cplx a) { return {a.x, 0}; }
DEVICE real widen(real a) { return a; }
DEVICE void narrow(real& to, real a) { to = a; }
)";

struct Spelling {
    Helper helper;
    std::optional<Dialect> dialect; ///< none for all those not listed before
    std::string_view text;
    int since = 0; ///< the first __CUDA_ARCH__ to have it; older cards get the spelling for all
};

constexpr std::array spellings{
    Spelling{Helper::half, Dialect::nvidia, R"(
enum class f16 : unsigned short {};
DEVICE real widen(f16 a) {
    real wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"((unsigned short)a));
    return wide;
}
DEVICE void narrow(f16& to, real a) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(a));
    to = f16(bits);
}
)"},
    Spelling{Helper::half, {}, R"(
using f16 = _Float16;
DEVICE real widen(f16 a) { return real(a); }
DEVICE void narrow(f16& to, real a) { to = f16(a); }
)"},
    Spelling{Helper::bfloat16, {}, R"(
enum class bf16 : unsigned short {};
union Bits { unsigned bits; real value; };
DEVICE real widen(bf16 a) { return Bits{unsigned(a) << 16}.value; }
DEVICE void narrow(bf16& to, real a) { // to nearest, ties to even
    Bits wide;
    wide.value = a;
    to = bf16(a != a ? 0x7fc0 : (wide.bits + 0x7fff + (wide.bits >> 16 & 1)) >> 16);
}
)"},
    Spelling{Helper::global_access, {}, R"(
template <class T> struct alignas(2 * sizeof(T)) Pair { T x, y; };
template <class T> DEVICE T narrowed(real a) { T to; narrow(to, a); return to; }
template <class T> DEVICE bool is_aligned(const T* p) { return size64(p) % sizeof(Pair<T>) == 0; }
template <class T> DEVICE cplx load(const T* p) {
    const Pair<T> a = *(const Pair<T>*)p;
    return {widen(a.x), widen(a.y)};
}
template <class T> DEVICE void store(T* p, cplx a) { *(Pair<T>*)p = {narrowed<T>(a.x), narrowed<T>(a.y)}; }
template <class T> DEVICE cplx load_parts(const T* re, const T* im) { return {widen(*re), widen(*im)}; }
template <class T> DEVICE void store_parts(T* re, T* im, cplx a) { narrow(*re, a.x); narrow(*im, a.y); }
template <class T> DEVICE cplx load_real(const T* p) { return {widen(*p), 0}; }
template <class T> DEVICE void store_real(T* p, cplx a) { narrow(*p, a.x); }
// Volatile, or the compiler joins these with the aligned branch and that loses its wide accesses.
template <class T> DEVICE cplx load_unaligned(const volatile T* p) { return {widen(p[0]), widen(p[1])}; }
template <class T> DEVICE void store_unaligned(volatile T* p, cplx a) {
    p[0] = narrowed<T>(a.x);
    p[1] = narrowed<T>(a.y);
}
)"},
    Spelling{Helper::streaming_access, Dialect::nvidia, R"(
DEVICE cplx load_once(const real* p) {
    const real2 a = __ldcs((const real2*)p);
    return {a.x, a.y};
}
DEVICE void store_once(real* p, cplx a) { __stcs((real2*)p, real2{a.x, a.y}); }
)"},
    Spelling{Helper::streaming_access, Dialect::amd, R"(
using Vector = real __attribute__((ext_vector_type(2)));
DEVICE cplx load_once(const real* p) {
    const Vector a = __builtin_nontemporal_load((const Vector*)p);
    return {a.x, a.y};
}
DEVICE void store_once(real* p, cplx a) { __builtin_nontemporal_store(Vector{a.x, a.y}, (Vector*)p); }
)"},
    Spelling{Helper::streaming_access, {}, R"(
DEVICE cplx load_once(const real* p) { return load(p); }
DEVICE void store_once(real* p, cplx a) { store(p, a); }
)"},
    Spelling{Helper::streaming_pointers, Dialect::nvidia, R"(
// Accesses through the result are the first to leave L2. The key is cuda::access_property::streaming.
template <class T> DEVICE T* streamed(T* p) { return (T*)__nv_associate_access_property(p, 0x12F0000000000000); }
)",
             800},
    Spelling{Helper::streaming_pointers, {}, R"(
template <class T> DEVICE T* streamed(T* p) { return p; }
)"},
    Spelling{Helper::buffer_access, Dialect::amd, R"(
using Descriptor = int __attribute__((ext_vector_type(4)));
using Words2 = float __attribute__((ext_vector_type(2)));
using Words4 = float __attribute__((ext_vector_type(4)));
__device__ Words2 raw_load2(Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.v2f32");
__device__ Words4 raw_load4(Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.v4f32");
__device__ void raw_store(Words2, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.store.v2f32");
__device__ void raw_store(Words4, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.store.v4f32");
DEVICE Words2 raw_load(Descriptor d, int byte, float) { return raw_load2(d, byte, 0, 0); }
DEVICE Words4 raw_load(Descriptor d, int byte, double) { return raw_load4(d, byte, 0, 0); }
using Words = decltype(raw_load(Descriptor{}, 0, real{}));
// Base address, no stride, the largest size, and the flags of GCN and CDNA for 32-bit data.
DEVICE Descriptor describe(const real* base) { return {int(size64(base)), int(size64(base) >> 32), -1, 0x00020000}; }
DEVICE cplx load_buffer(const real* base, unsigned at) {
    return __builtin_bit_cast(cplx, raw_load(describe(base), at * sizeof(real), real{}));
}
DEVICE void store_buffer(real* base, unsigned at, cplx a) {
    raw_store(__builtin_bit_cast(Words, a), describe(base), at * sizeof(real), 0, 0);
}
)"},
    Spelling{Helper::buffer_access, {}, R"(
DEVICE cplx load_buffer(const real* base, unsigned at) { return load_unaligned(base + at); }
DEVICE void store_buffer(real* base, unsigned at, cplx a) { store_unaligned(base + at, a); }
)"},
    Spelling{Helper::prefetch, Dialect::nvidia, R"(
DEVICE void prefetch(const void* p) { asm volatile("prefetch.global.L2 [%0];" :: "l"(p)); }
DEVICE void prefetch_tile(int block, const char* first, int bytes) {
    if (block >= gridDim.x) return;
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" :: "l"((size64(first) + 15) / 16 * 16), "r"((bytes - 15) / 16 * 16));
    __syncwarp(); // or the compiler puts it off to the end of the sweep
#else
    for (int i = threadIdx.x * 128; i < bytes; i += blockDim.x * 128) prefetch(first + i);
#endif
}
)"},
    Spelling{Helper::prefetch, {}, R"(
DEVICE void prefetch(const void*) {}
DEVICE void prefetch_tile(int, const char*, int) {}
)"},
    Spelling{Helper::least, {}, R"(
DEVICE int least(int a, long long b) { return a < b ? a : b; }
)"},
    Spelling{Helper::aligned_pointers, {}, R"(
DEVICE bool are_aligned(const void* a, const void* b) { return (size64(a) | size64(b)) % 16 == 0; }
DEVICE void* aligned(const void* p) { return __builtin_assume_aligned(p, 16); }
)"},
    Spelling{Helper::opaque_truth, Dialect::nvidia, R"(
DEVICE bool always() { return threadIdx.x < blockDim.x; }
)"},
    Spelling{Helper::opaque_truth, {}, R"(
DEVICE bool always() { return true; }
)"},
    Spelling{Helper::opaque_thread, Dialect::nvidia, R"(
DEVICE int thread_anew() { return threadIdx.x + threadIdx.y; }
)"},
    Spelling{Helper::opaque_thread, {}, R"(
DEVICE int thread_anew() { return threadIdx.x; }
)"},
    Spelling{Helper::ordering, Dialect::nvidia, R"(
DEVICE void keep_order() { __syncwarp(); } // or later loads move ahead of earlier writes to LDS
)"},
    // A wavefront hangs if only some of its threads come there. This makes that fail a test.
    Spelling{Helper::ordering, Dialect::portable, R"(
DEVICE void keep_order() { __syncthreads(); }
)"},
    Spelling{Helper::ordering, {}, R"(
DEVICE void keep_order() {}
)"},
    Spelling{Helper::holding, Dialect::nvidia, R"(
// Waits for nothing, but keeps the loads of a value from sinking to its first use.
template <class T> DEVICE void hold(const T& value) {
    unsigned words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    #pragma unroll
    for (const unsigned word : words) asm volatile("" :: "r"(word));
}
)"},
    Spelling{Helper::holding, {}, R"(
template <class T> DEVICE void hold(const T&) {}
)"},
    Spelling{Helper::lookup, Dialect::nvidia, R"(
DEVICE int lookup(const int* p) { return __ldg(p); }
DEVICE cplx lookup(const cplx* p) {
    const real2 a = __ldg((const real2*)p);
    return {a.x, a.y};
}
)"},
    Spelling{Helper::lookup, {}, R"(
template <class T> DEVICE T lookup(const T* p) { return *p; }
)"},
    Spelling{Helper::lds, Dialect::portable, R"(
DEVICE char* block_memory() { return (char*)emulated_lds(); }
)"},
    Spelling{Helper::lds, {}, R"(
extern __shared__ cplx dynamic_lds[];
DEVICE char* block_memory() { return (char*)dynamic_lds; }
)"},
    // NVIDIA's compiler would double by an addition, which it cannot fuse.
    Spelling{Helper::doubling, Dialect::nvidia, R"(
DEVICE cplx twice_minus(cplx a, cplx b) { return {fma(a.x, real(2), -b.x), fma(a.y, real(2), -b.y)}; }
)"},
    Spelling{Helper::doubling, {}, R"(
DEVICE cplx twice_minus(cplx a, cplx b) { return a * real(2) - b; }
)"},
    Spelling{Helper::swapping, {}, R"(
template <class T> DEVICE void swap_if(bool swap, T& a, T& b) {
    const T first = swap ? T(b) : T(a);
    b = swap ? T(a) : T(b), a = first;
}
)"},
    Spelling{Helper::first_additions, {}, R"(
// Every butterfly starts with these: a and b become a + b and a - b, or a + w b and a - w b.
DEVICE void pair_up(cplx& a, cplx& b) {
    const cplx sum = a + b;
    b = a - b, a = sum;
}
template <class Twiddle> DEVICE void pair_up(cplx& a, cplx& b, const Twiddle& w) {
    const cplx sum = plus_product(a, b, w);
    b = twice_minus(a, sum), a = sum;
}
)"},
    // These and the cosine steps change the signs of operands, which is free, and not of results.
    Spelling{Helper::real_steps, {}, R"(
// Elements k and n - k of the DFT of n pairs of reals become those of the real DFT. The twiddle
// comes times -1/2.
DEVICE void separate(cplx& low, cplx& high, cplx twiddle, bool reflected = false) {
    const cplx even = (low + conjugate(high)) * real(0.5);
    const cplx odd = conjugate_if(reflected, times_i((low - conjugate(high)) * twiddle));
    low = even + odd;
    high = conjugate(even) - conjugate(odd);
}
// The reverse, times two.
DEVICE void combine(cplx& low, cplx& high, cplx twiddle, bool reflected = false) {
    const cplx even = low + conjugate(high);
    const cplx odd = times_i(conjugate_if(reflected, low - conjugate(high)) * twiddle);
    low = even + odd;
    high = conjugate(even) - conjugate(odd);
}
)"},
    Spelling{Helper::cosine_steps, {}, R"(
DEVICE void to_cosines(cplx& low, cplx& high, cplx phase) {
    const cplx turned = low * phase;
    low = plus_product(turned, high, conjugate(phase));
    high = twice_minus(times_i(turned), times_i(low));
}
DEVICE void from_cosines(cplx& low, cplx& high, cplx phase) {
    const cplx turned = times_i(high);
    high = (low - turned) * conjugate(phase);
    low = (low + turned) * phase;
}
)"},
    // __threadfence orders more than these need, and empties L1 each time.
    Spelling{Helper::signals, Dialect::nvidia, R"(
DEVICE void release(unsigned* counter) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(counter) : "memory");
}
DEVICE void acquire(const unsigned* counter, unsigned blocks) {
    for (unsigned seen = 0; seen < blocks;)
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}
)",
             700},
    Spelling{Helper::signals, {}, R"(
DEVICE void release(unsigned* counter) { __threadfence(), atomicAdd(counter, 1u); }
DEVICE void acquire(const volatile unsigned* counter, unsigned blocks) {
    while (*counter < blocks) {}
    __threadfence();
}
)"},
    Spelling{Helper::cluster, Dialect::nvidia, R"(
// Without a release, even after __syncthreads, another block's stores can overtake this one's
// loads from LDS. Before CUDA 12.8 it waits for all of memory.
DEVICE void free_lds() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#else
    asm volatile("barrier.cluster.arrive;" ::: "memory");
#endif
}
DEVICE void await_free_lds() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
// A release of all memory is slow, so one warp makes it for the block.
DEVICE void await_senders() {
    __syncthreads();
    if (threadIdx.x < 32) asm volatile("barrier.cluster.arrive;" ::: "memory");
    else asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
    asm volatile("barrier.cluster.wait;" ::: "memory");
}
DEVICE cplx* lds_of(int member) { return (cplx*)__cluster_map_shared_rank(dynamic_lds, member); }
)"},
    Spelling{Helper::cluster, Dialect::portable, R"(
DEVICE void free_lds() { emulated_cluster_arrive(); }
DEVICE void await_free_lds() { emulated_cluster_wait(); }
DEVICE void await_senders() { emulated_cluster_arrive(), emulated_cluster_wait(); }
DEVICE cplx* lds_of(int member) { return (cplx*)emulated_lds_of(member); }
)"},
    Spelling{Helper::discard, Dialect::nvidia, R"(
// Whole cache lines only. The last warp has the least to do, and its last thread signals next.
DEVICE void discard(const real* first, int length, int runs, size64 pitch, int threads) {
    const unsigned lanes = (threads - 1) % 32 + 1, lane = threads - 1 - threadIdx.x;
    if (lane >= lanes) return;
    const unsigned lines = length * sizeof(real) / 128;
    for (unsigned i = lane; i < runs * lines; i += lanes) {
        const real* const run = first + i / lines * pitch;
        const size64 line = ((size64(run) + 127) / 128 + i % lines) * 128;
        if (line + 128 <= size64(run + length)) asm volatile("discard.global.L2 [%0], 128;" :: "l"(line) : "memory");
    }
    __syncwarp();
}
)",
             800},
    Spelling{Helper::discard, Dialect::portable, R"(
// Spoils the data, so that a later use of it shows.
DEVICE void discard(const real* first, int length, int runs, size64 pitch, int threads) {
    if (threadIdx.x + 1 < threads) return;
    for (int run = 0; run < runs; ++run) __builtin_memset((real*)first + run * pitch, -1, length * sizeof(real));
}
)"},
    Spelling{Helper::discard, {}, R"(
DEVICE void discard(const real*, int, int, size64, int) {}
)"},
    // The next kernel is not let in before this one ends. Its blocks would crowd onto the first
    // units to have room and leave others idle, which can take half as long again.
    Spelling{Helper::early_start, Dialect::nvidia, R"(
// Waits for the results of the kernel before this one.
DEVICE void take_turn() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
)"},
    Spelling{Helper::early_start, {}, R"(
DEVICE void take_turn() {}
)"},
    Spelling{Helper::pause, Dialect::nvidia, R"(
DEVICE void pause_for(unsigned cycles) {
    for (const unsigned start = clock(); unsigned(clock()) - start < cycles;) __nanosleep(50);
}
)"},
    Spelling{Helper::pause, {}, R"(
DEVICE void pause_for(unsigned) {}
)"},
    Spelling{Helper::bands, {}, R"(
// Blocks take `band` tiles of every period, and then the next `band`. The last may be narrower.
DEVICE int in_bands(unsigned block, unsigned period, unsigned band) {
    if (block >= gridDim.x) return block;
    const unsigned periods = gridDim.x / period, first = block / band / periods * band;
    const unsigned width = first + band > period ? period - first : band, rest = block - first * periods;
    return rest / width * period + first + rest % width;
}
)"},
    Spelling{Helper::from_the_end, {}, R"(
// Blocks take the last `band` tiles, and then the `band` before those.
DEVICE int from_the_end(unsigned block, unsigned band) {
    if (block >= gridDim.x) return block;
    const unsigned taken = (block / band + 1) * band;
    return (taken < gridDim.x ? gridDim.x - taken : 0) + block % band;
}
)"},
    // To check every use of registers and LDS too would nearly double the emulator's compile time.
    Spelling{Helper::end_of_checks, Dialect::portable, R"(
// Only the code above makes accesses that could be misaligned.
#undef DEVICE
#define DEVICE static __device__ __forceinline__ __attribute__((no_sanitize("alignment")))
)"},
    Spelling{Helper::end_of_checks, {}, ""},
};

const Spelling& spelling_of(Helper helper, std::optional<Dialect> dialect) {
    return *std::ranges::find_if(spellings, [&](const Spelling& spelling) {
        return spelling.helper == helper && (!spelling.dialect || spelling.dialect == dialect);
    });
}

} // namespace

std::string_view arguments_prelude() {
    return R"(struct Buffers {
    const void *in, *in_imag;
    void *out, *out_imag, *between, *between_imag, *counters;
    const char* tables;
    const void* filter;
    void *load_user, *store_user;
};
)";
}

std::string arithmetic_prelude(Precision arithmetic) {
    const std::string real = arithmetic == Precision::f64 ? "double" : "float";
    return "using real = " + real + ";\n#define real2 " + real + "2\n" +
           std::string(arithmetic_text);
}

std::string helper_prelude(Helper helper, Dialect dialect) {
    const Spelling& own = spelling_of(helper, dialect);
    if (own.since == 0) return std::string(own.text);
    return fmt::format("\n#if __CUDA_ARCH__ >= {}{}#else{}#endif\n", own.since, own.text,
                       spelling_of(helper, std::nullopt).text);
}

} // namespace solfft
