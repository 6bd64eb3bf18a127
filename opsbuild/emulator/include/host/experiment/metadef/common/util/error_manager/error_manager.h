// The older way to report errors. It writes to the same log.
#pragma once

#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "base/err_msg.h"

class ErrorManager {
public:
    static ErrorManager& GetInstance() {
        static ErrorManager manager;
        return manager;
    }

    int32_t ReportErrMessage(const std::string& code, const std::map<std::string, std::string>& fields) {
        std::vector<const char*> keys, values;
        for (const auto& field : fields) {
            keys.push_back(field.first.c_str());
            values.push_back(field.second.c_str());
        }
        return error_message::ReportPredefinedErrMsg(code.c_str(), keys, values);
    }
    int32_t ReportInterErrMessage(const std::string& code, const std::string& message) {
        return error_message::ReportUserDefinedErrMsg(code.c_str(), "%s", message.c_str());
    }
    void ATCReportErrMessage(const std::string& code, const std::vector<std::string>& keys = {},
                             const std::vector<std::string>& values = {}) {
        std::map<std::string, std::string> fields;
        for (size_t index = 0; index < keys.size() && index < values.size(); ++index) {
            fields[keys[index]] = values[index];
        }
        ReportErrMessage(code, fields);
    }
};

#define REPORT_INPUT_ERROR(...) ErrorManager::GetInstance().ATCReportErrMessage(__VA_ARGS__)
#define REPORT_ENV_ERROR REPORT_INPUT_ERROR
#define REPORT_INNER_ERROR(code, ...) REPORT_INNER_ERR_MSG(std::string(code).c_str(), __VA_ARGS__)
#define REPORT_CALL_ERROR REPORT_INNER_ERROR
