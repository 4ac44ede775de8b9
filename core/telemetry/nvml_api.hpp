#pragma once

// The part of NVML's interface that is used. Some toolkits lack nvml.h, and the product must build without
// any; tests/core/telemetry/nvml_header_test.cpp checks these against the header wherever there is one.
namespace gpuwb::nvml {

using Status = int;
using Handle = struct OpaqueDevice*;

constexpr Status success = 0;
constexpr int clock_sm = 1;
constexpr int temperature_gpu = 0;
constexpr unsigned field_power_instant = 186;
constexpr int value_unsigned_int = 1;
constexpr unsigned long long reason_idle = 0x1;
constexpr unsigned long long reason_power_cap = 0x4;

struct FieldValue {
    unsigned field;
    unsigned scope;
    long long timestamp;
    long long latency_us;
    int type;
    Status status;
    unsigned value; ///< The start of an eight-byte union.
    unsigned value_rest;
};

using Call = Status();
using ErrorString = const char*(Status);
using GetHandle = Status(const char*, Handle*);
using GetNumber = Status(Handle, unsigned*);
using GetNumberOf = Status(Handle, int, unsigned*);
using GetReasons = Status(Handle, unsigned long long*);
using GetFields = Status(Handle, int, FieldValue*);

} // namespace gpuwb::nvml
