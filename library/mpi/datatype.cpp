#include "mpi/datatype.h"

#include "mpi/communicator.h"

#include <ranges>

namespace solfft::mpi {
namespace {

template <class Create, class... Arguments>
Datatype derive(Create create, Arguments... arguments) {
    Datatype type(new MPI_Datatype(MPI_DATATYPE_NULL), [](MPI_Datatype* owned) {
        if (*owned != MPI_DATATYPE_NULL && mpi_is_running()) MPI_Type_free(owned);
        delete owned;
    });
    check_mpi(create(arguments..., type.get()), "make a datatype");
    return type;
}

Datatype repeat(MPI_Datatype item, int64_t count, MPI_Aint step, int max_count) {
    if (count <= max_count)
        return derive(MPI_Type_create_hvector, static_cast<int>(count), 1, step, item);
    const Datatype block = repeat(item, max_count, step, max_count);
    Datatype blocks = repeat(*block, count / max_count, step * max_count, max_count);
    const int64_t rest = count % max_count;
    if (rest == 0) return blocks;
    const Datatype tail = repeat(item, rest, step, max_count);
    return derive(MPI_Type_create_struct, 2, std::array{1, 1}.data(),
                  std::array<MPI_Aint, 2>{0, (count - rest) * step}.data(),
                  std::array{*blocks, *tail}.data());
}

} // namespace

Datatype datatype_of(const View& view, const Order& order, MPI_Datatype scalar, int max_count) {
    int scalar_bytes = 0;
    MPI_Type_size(scalar, &scalar_bytes);
    struct Loop {
        int64_t count, step;
    };
    std::vector<Loop> loops = {{view.element_bytes / scalar_bytes, scalar_bytes}};
    for (const int axis : std::views::reverse(order)) {
        const Loop loop{view.box.length[axis], view.strides[axis] * view.element_bytes};
        if (loop.count == 1 || loop.step == loops.back().count * loops.back().step)
            loops.back().count *= loop.count;
        else
            loops.push_back(loop);
    }
    Datatype type;
    for (const auto [count, step] : loops)
        type = repeat(type ? *type : scalar, count, step, max_count);
    const MPI_Aint offset = view.offset;
    type = derive(MPI_Type_create_hindexed_block, 1, 1, &offset, *type);
    check_mpi(MPI_Type_commit(type.get()), "commit a datatype");
    return type;
}

} // namespace solfft::mpi
