#pragma once

#include "device/driver.h"

namespace solfft {

/// The card with that index. Throws Status::no_device if the driver has fewer.
std::shared_ptr<Device> open_gpu(std::unique_ptr<const Driver> driver, int index);

} // namespace solfft
