// solfft._core: plans over strided memory. All that is particular to SciPy is in Python.
#include "solfft.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>

namespace nb = nanobind;

namespace {

void check(solfft_status status) {
    if (status == SOLFFT_SUCCESS) return;
    if (status == SOLFFT_INVALID_ARGUMENT || status == SOLFFT_BAD_FILE)
        throw nb::value_error(solfft_last_error());
    const nb::gil_scoped_acquire gil;
    PyObject* type = status == SOLFFT_OUT_OF_MEMORY ? PyExc_MemoryError
                     : status == SOLFFT_UNSUPPORTED ? PyExc_NotImplementedError
                                                    : PyExc_RuntimeError;
    PyErr_Format(type, "%s", solfft_last_error());
    throw nb::python_error();
}

/// An array as DLPack shows it, kept alive.
struct View {
    nb::ndarray<nb::ro> array;

    void* address() const { return const_cast<void*>(array.data()); }

    nb::tuple strides() const {
        nb::list result;
        for (size_t i = 0; i < array.ndim(); ++i)
            result.append(array.shape(i) > 1 ? array.stride(i) : 0); // equal layouts, equal keys
        return nb::tuple(result);
    }
};

/// Lengths, input strides and output strides.
using Dims = std::array<std::vector<int64_t>, 3>;

class Plan {
public:
    Plan(solfft_kind kind, bool is_double, bool in_place, const Dims& axes, const Dims& loops,
         double scale, const std::string& device_name, const std::optional<std::string>& map) {
        for (const Dims* dims : {&axes, &loops})
            if ((*dims)[1].size() != (*dims)[0].size() || (*dims)[2].size() != (*dims)[0].size())
                throw nb::value_error("each length needs an input stride and an output stride");

        solfft_device* device = nullptr;
        check(solfft_device_open(&device, device_name.c_str()));
        const std::shared_ptr<solfft_device> device_owner(device, solfft_device_close);
        solfft_description* d = nullptr;
        check(solfft_description_create(&d));
        const std::shared_ptr<solfft_description> description_owner(d, solfft_description_destroy);

        const int rank = std::ssize(axes[0]);
        check(solfft_description_set_layout(d, rank, axes[1].data(), 0, axes[2].data(), 0));
        check(solfft_description_set_loops(d, std::ssize(loops[0]), loops[0].data(),
                                           loops[1].data(), loops[2].data()));
        check(solfft_description_set_scale(d, scale));
        check(solfft_description_set_device(d, device));
        check(solfft_description_set_map(d, map ? map->c_str() : nullptr, nullptr));
        // The array library's allocator knows about streams and graphs, and cached plans stay
        // small.
        check(solfft_description_set_work_owner(d, SOLFFT_WORK_OF_CALLER));

        solfft_plan* plan = nullptr;
        check(solfft_plan_create(&plan, kind, is_double ? SOLFFT_DOUBLE : SOLFFT_SINGLE,
                                 in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE, rank,
                                 axes[0].data(), 1, d));
        plan_.reset(plan, solfft_plan_destroy);
    }

    int64_t work_bytes() const {
        int64_t bytes = 0;
        check(solfft_plan_bytes(plan_.get(), SOLFFT_BUFFER_WORK, &bytes));
        return bytes;
    }

    const char* explain() const {
        const char* text = nullptr;
        check(solfft_plan_explain(plan_.get(), &text));
        return text;
    }

    void execute(const View& input, const View& output, const View* work, uintptr_t stream) const {
        const solfft_arguments arguments{
            .size = sizeof(solfft_arguments),
            .input = input.address(),
            .output = output.address(),
            .work = work ? work->address() : nullptr,
            .work_bytes = work ? static_cast<int64_t>(work->array.nbytes()) : 0,
            .stream = reinterpret_cast<void*>(stream)}; // NOLINT(performance-no-int-to-ptr)
        check(solfft_execute_with(plan_.get(), &arguments));
    }

private:
    std::shared_ptr<solfft_plan> plan_;
};

int64_t next_fast_length(solfft_kind kind, int64_t length) {
    int64_t fast = 0;
    check(solfft_next_fast_length(kind, length, &fast));
    return fast;
}

} // namespace

NB_MODULE(_core, m) { // NOLINT(performance-unnecessary-value-param)
    using namespace nb::literals;
    using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
    nb::set_leak_warnings(false); // the plan cache may outlive the module

    m.attr("version") = solfft_version();
    nb::enum_<solfft_kind>(m, "Kind", nb::is_arithmetic())
        .value("C2C_FORWARD", SOLFFT_C2C_FORWARD)
        .value("C2C_BACKWARD", SOLFFT_C2C_BACKWARD)
        .value("R2C", SOLFFT_R2C)
        .value("C2R", SOLFFT_C2R);
    m.def("next_fast_length", next_fast_length);

    nb::class_<View>(m, "View")
        .def(nb::init<nb::ndarray<nb::ro>>(), "array"_a.noconvert())
        .def_prop_ro("strides", &View::strides)
        .def_prop_ro("address",
                     [](const View& view) { return reinterpret_cast<uintptr_t>(view.address()); });

    nb::class_<Plan>(m, "Plan")
        .def(nb::init<solfft_kind, bool, bool, const Dims&, const Dims&, double, const std::string&,
                      const std::optional<std::string>&>(),
             "kind"_a, "is_double"_a, "in_place"_a, "axes"_a, "loops"_a, "scale"_a, "device"_a,
             "map"_a.none(), WithoutGil())
        .def_prop_ro("work_bytes", &Plan::work_bytes)
        .def("explain", &Plan::explain)
        .def("execute", &Plan::execute, "input"_a, "output"_a, "work"_a.none(), "stream"_a,
             WithoutGil());
}
