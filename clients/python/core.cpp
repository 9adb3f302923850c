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

void* address_of(const View* view) { return view ? view->address() : nullptr; }

using Integers = std::vector<int64_t>;
using Text = std::optional<std::string>;

const char* c_string(const Text& text) { return text ? text->c_str() : nullptr; }

/// Lengths, input strides and output strides.
using Dims = std::array<Integers, 3>;

int count_of(const Dims& dims) {
    if (dims[1].size() != dims[0].size() || dims[2].size() != dims[0].size())
        throw nb::value_error("each length needs an input stride and an output stride");
    return static_cast<int>(dims[0].size());
}

/// The batch of a plan is 1: all its loops are further ones.
class Description {
public:
    Description(const Dims& axes, const Dims& loops, double scale, const std::string& device_name,
                const Text& map)
        : lengths_(axes[0]) {
        solfft_device* device = nullptr;
        check(solfft_device_open(&device, device_name.c_str()));
        const std::shared_ptr<solfft_device> device_owner(device, solfft_device_close);
        solfft_description* d = nullptr;
        check(solfft_description_create(&d));
        description_.reset(d, solfft_description_destroy);

        check(
            solfft_description_set_layout(d, count_of(axes), axes[1].data(), 0, axes[2].data(), 0));
        check(solfft_description_set_loops(d, count_of(loops), loops[0].data(), loops[1].data(),
                                           loops[2].data()));
        check(solfft_description_set_scale(d, scale));
        check(solfft_description_set_device(d, device));
        check(solfft_description_set_map(d, c_string(map), nullptr));
        // The array library's allocator knows about streams and graphs, and cached plans stay
        // small.
        check(solfft_description_set_work_owner(d, SOLFFT_WORK_OF_CALLER));
    }

    void set_input_counts(const Integers& counts) const {
        check(
            solfft_description_set_input_range(get(), std::ssize(counts), nullptr, counts.data()));
    }

    void set_orthogonal() const { check(solfft_description_set_orthogonal(get(), 1)); }

    void set_filter(solfft_mode mode, solfft_filter_form form, const Integers& taps,
                    Integers distances) const {
        distances.insert(distances.begin(), 0);
        check(solfft_description_set_mode(get(), mode));
        check(solfft_description_set_filter(get(), form, std::ssize(taps), taps.data()));
        check(solfft_description_set_filter_distances(get(), std::ssize(distances),
                                                      distances.data()));
    }

    /// Each is the source, or none, and the size of an element in its array.
    void set_functions(const Text& load, int64_t loaded_bytes, const Text& store,
                       int64_t stored_bytes) const {
        check(solfft_description_set_load_function(get(), c_string(load), loaded_bytes));
        check(solfft_description_set_store_function(get(), c_string(store), stored_bytes));
    }

    solfft_description* get() const { return description_.get(); }
    const Integers& lengths() const { return lengths_; }

private:
    Integers lengths_;
    std::shared_ptr<solfft_description> description_;
};

class Plan {
public:
    Plan(solfft_kind kind, bool is_double, bool in_place, const Description& description)
        : lengths_(description.lengths()) {
        const int rank = std::ssize(lengths_);
        solfft_plan* plan = nullptr;
        check(solfft_plan_create(&plan, kind, is_double ? SOLFFT_DOUBLE : SOLFFT_SINGLE,
                                 in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE, rank,
                                 lengths_.data(), 1, description.get()));
        plan_.reset(plan, solfft_plan_destroy);
        check(solfft_plan_lengths(plan, rank, lengths_.data()));
    }

    const Integers& lengths() const { return lengths_; }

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

    void execute(const View& input, const View& output, const View* work, uintptr_t stream,
                 const View* filter, const View* load_user, const View* store_user) const {
        const solfft_arguments arguments{
            .size = sizeof(solfft_arguments),
            .input = input.address(),
            .output = output.address(),
            .work = address_of(work),
            .work_bytes = work ? static_cast<int64_t>(work->array.nbytes()) : 0,
            .stream = reinterpret_cast<void*>(stream), // NOLINT(performance-no-int-to-ptr)
            .filter = address_of(filter),
            .load_user = address_of(load_user),
            .store_user = address_of(store_user)};
        check(solfft_execute_with(plan_.get(), &arguments));
    }

private:
    Integers lengths_;
    std::shared_ptr<solfft_plan> plan_;
};

int64_t next_fast_length(solfft_kind kind, int64_t length) {
    int64_t fast = 0;
    check(solfft_next_fast_length(kind, length, &fast));
    return fast;
}

void bind_enums(const nb::module_& m) {
    nb::enum_<solfft_kind>(m, "Kind", nb::is_arithmetic())
        .value("C2C_FORWARD", SOLFFT_C2C_FORWARD)
        .value("C2C_BACKWARD", SOLFFT_C2C_BACKWARD)
        .value("R2C", SOLFFT_R2C)
        .value("C2R", SOLFFT_C2R)
        .value("DCT_I", SOLFFT_DCT_I)
        .value("DCT_II", SOLFFT_DCT_II)
        .value("DCT_III", SOLFFT_DCT_III)
        .value("DCT_IV", SOLFFT_DCT_IV)
        .value("DST_I", SOLFFT_DST_I)
        .value("DST_II", SOLFFT_DST_II)
        .value("DST_III", SOLFFT_DST_III)
        .value("DST_IV", SOLFFT_DST_IV)
        .value("COMPLEX_CONVOLUTION", SOLFFT_COMPLEX_CONVOLUTION)
        .value("REAL_CONVOLUTION", SOLFFT_REAL_CONVOLUTION)
        .value("COMPLEX_CORRELATION", SOLFFT_COMPLEX_CORRELATION)
        .value("REAL_CORRELATION", SOLFFT_REAL_CORRELATION);
    nb::enum_<solfft_mode>(m, "Mode", nb::is_arithmetic())
        .value("CIRCULAR", SOLFFT_MODE_CIRCULAR)
        .value("FULL", SOLFFT_MODE_FULL)
        .value("SAME", SOLFFT_MODE_SAME)
        .value("VALID", SOLFFT_MODE_VALID);
    nb::enum_<solfft_filter_form>(m, "FilterForm", nb::is_arithmetic())
        .value("SAMPLES", SOLFFT_FILTER_SAMPLES)
        .value("SPECTRUM", SOLFFT_FILTER_SPECTRUM)
        .value("REAL_SPECTRUM", SOLFFT_FILTER_REAL_SPECTRUM);
}

} // namespace

NB_MODULE(_core, m) { // NOLINT(performance-unnecessary-value-param)
    using namespace nb::literals;
    using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
    nb::set_leak_warnings(false); // the plan cache may outlive the module

    m.attr("version") = solfft_version();
    bind_enums(m);
    m.def("next_fast_length", next_fast_length);

    nb::class_<View>(m, "View")
        .def(nb::init<nb::ndarray<nb::ro>>(), "array"_a.noconvert())
        .def_prop_ro("strides", &View::strides)
        .def_prop_ro("address",
                     [](const View& view) { return reinterpret_cast<uintptr_t>(view.address()); });

    nb::class_<Description>(m, "Description")
        .def(nb::init<const Dims&, const Dims&, double, const std::string&, const Text&>(),
             "axes"_a, "loops"_a, "scale"_a, "device"_a, "map"_a.none(), WithoutGil())
        .def("set_input_counts", &Description::set_input_counts)
        .def("set_orthogonal", &Description::set_orthogonal)
        .def("set_filter", &Description::set_filter)
        .def("set_functions", &Description::set_functions, "load"_a.none(), "loaded_bytes"_a,
             "store"_a.none(), "stored_bytes"_a);

    nb::class_<Plan>(m, "Plan")
        .def(nb::init<solfft_kind, bool, bool, const Description&>(), "kind"_a, "is_double"_a,
             "in_place"_a, "description"_a, WithoutGil())
        .def_prop_ro("lengths", &Plan::lengths)
        .def_prop_ro("work_bytes", &Plan::work_bytes)
        .def("explain", &Plan::explain)
        .def("execute", &Plan::execute, "input"_a, "output"_a, "work"_a.none(), "stream"_a,
             "filter"_a.none(), "load_user"_a.none(), "store_user"_a.none(), WithoutGil());
}
