#pragma once

#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// Every sensor's reading now, and whether the machine is quiet.
class SensorsPage : public RebuiltColumn {
public:
    explicit SensorsPage(Workbench& workbench);

private:
    void build(QVBoxLayout& column) override;

    Workbench* workbench_;
};

/// Whether the machine is quiet, in a sentence.
QString live_verdict(const LiveSensors& sensors);

} // namespace gpuwb::ui
