// Starts the service as a process, overloads it, and stops it midway. What its log says that it accepted must be
// exactly what the clients got a price for.
//
//     service_test SERVICE
#include <juc/juc.hpp>

#include "ChildProcess.hpp"
#include "http/Client.hpp"
#include "http/SlowServer.hpp"

#include <boost/core/lightweight_test.hpp>

#include <functional>
#include <map>
#include <set>
#include <sstream>

namespace {

using namespace std::chrono_literals;
using Figures = std::map<std::string, double>;
using Responses = std::map<int, http::Response>;  // by item

constexpr int clients = 48;  // The service has room for 12 requests.

// Each item has a lowest price of its own, so an answer that reaches the wrong client is noticed.
int lowestPrice(int item) {
    return 1'000 + item;
}

http::Response supplierPrice(const std::string& target) {
    const int supplier = std::stoi(target.substr(target.find('/', 1) + 1));
    const int item = std::stoi(target.substr(target.rfind('/') + 1));
    return {200, std::to_string(lowestPrice(item) + (supplier + item) % 3)};
}

Figures parseMetrics(const std::string& text) {
    Figures figures;
    std::istringstream lines(text);
    std::string family = "none";
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        if (std::string name; line.starts_with("# TYPE ")) {
            words >> name >> name >> family;
        } else if (!line.starts_with("# HELP ")) {
            words >> name;
            BOOST_TEST(name.starts_with(family) && !figures.contains(name));
            BOOST_TEST(words >> figures[name] && words.eof());
        }
    }
    return figures;
}

class RunningService {
public:
    RunningService(const std::string& program, const http::SlowServer& suppliers)
        : process_({program, "0", std::to_string(suppliers.port())}) {
        const std::string address = awaitLine("listening on ");
        port_ = static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
    }

    http::Response quote(int item) const { return http::get(port_, "/quote/" + std::to_string(item)); }

    // Starts the clients. Each asks for `itemsEach` items in turn, and gives up when a connection fails.
    void startClients(int itemsEach) {
        for (int client = 0; client < clients; ++client) {
            results_.push_back(clients_->submit([this, first = client * itemsEach, itemsEach] {
                Responses responses;
                try {
                    for (int item = first; item < first + itemsEach; ++item) responses.emplace(item, quote(item));
                } catch (const std::runtime_error&) {
                    BOOST_TEST(signalled_.load());
                }
                return responses;
            }));
        }
    }

    Figures awaitMetrics(const std::function<bool(const Figures&)>& isReady) const {
        for (int attempt = 0; attempt < 3'000; ++attempt, juc::Thread::sleep(10ms)) {
            Figures figures = parseMetrics(http::fetch(port_, "/metrics"));
            if (isReady(figures)) return figures;
        }
        throw std::runtime_error("the figures never got there:\n" + http::fetch(port_, "/metrics"));
    }

    std::string awaitLine(const std::string& prefix) {
        while (const std::optional<std::string> line = process_.readLine()) {
            if (line->starts_with("accepted ")) accepted.insert(std::stoi(line->substr(line->find(' '))));
            if (line->starts_with("answered ")) answered.insert(std::stoi(line->substr(line->find(' '))));
            if (line->starts_with(prefix)) return *line;
        }
        throw std::runtime_error("the service ended before it printed '" + prefix + "'");
    }

    void beginStop() {
        signalled_ = true;
        process_.signal(SIGTERM);
        awaitLine("draining");
    }

    // Waits for the service and the clients to end, and returns what the clients got.
    Responses finish() {
        awaitLine("stopped");
        BOOST_TEST_EQ(process_.wait(), 0);
        Responses all;
        for (const juc::Future<Responses>& result : results_) all.insert(result.get().begin(), result.get().end());
        return all;
    }

    // The items in the log so far.
    std::multiset<int> accepted;
    std::multiset<int> answered;

private:
    std::uint16_t port_ = 0;
    std::atomic<bool> signalled_ = false;
    std::vector<juc::Future<Responses>> results_;
    std::shared_ptr<juc::ExecutorService> clients_ = juc::Executors::newFixedThreadPool(clients);
    ChildProcess process_;  // Last, so that after a failure it is killed first, which frees the clients.
};

void checkEachAcceptedRequestWasAnsweredOnce(const RunningService& service, const Responses& responses) {
    std::multiset<int> priced;
    for (const auto& [item, response] : responses) {
        if (response.status == 503) continue;
        BOOST_TEST_EQ(response.status, 200U);
        BOOST_TEST_EQ(response.body, std::to_string(lowestPrice(item)) + "\n");
        priced.insert(item);
    }
    BOOST_TEST_ALL_EQ(service.accepted.begin(), service.accepted.end(), priced.begin(), priced.end());
    BOOST_TEST_ALL_EQ(service.answered.begin(), service.answered.end(), priced.begin(), priced.end());
}

void drainsAFullPool(const std::string& program) {
    juc::CountDownLatch gate(1);
    const http::SlowServer suppliers(0ms, [&](const std::string& target) {
        gate.await(30s);
        return supplierPrice(target);
    });
    RunningService service(program, suppliers);
    service.startClients(1);

    const Figures figures = service.awaitMetrics([](const Figures& now) {
        return now.at("quotes_accepted_total") + now.at("quotes_refused_total") == clients &&
               now.at("lookups_active") == 12 && now.at("lookups_load_average") > 0;
    });
    BOOST_TEST_GT(figures.at("quotes_accepted_total"), 0);
    BOOST_TEST_GT(figures.at("quotes_refused_total"), 0);
    BOOST_TEST_EQ(figures.at("lookups_rejected_total"), figures.at("quotes_refused_total"));
    BOOST_TEST_EQ(figures.at("lookups_threads"), 12);
    BOOST_TEST_EQ(figures.at("lookups_queued"), 24);

    service.beginStop();
    BOOST_TEST(service.answered.empty());
    BOOST_TEST_THROWS(service.quote(clients), std::runtime_error);
    gate.countDown();

    const Responses responses = service.finish();
    BOOST_TEST_EQ(std::ssize(responses), clients);
    BOOST_TEST_EQ(static_cast<double>(service.accepted.size()), figures.at("quotes_accepted_total"));
    checkEachAcceptedRequestWasAnsweredOnce(service, responses);
}

void stopsWhileRequestsArrive(const std::string& program) {
    const http::SlowServer suppliers(2ms, supplierPrice);
    RunningService service(program, suppliers);
    service.startClients(200);

    // However the pool is overloaded later, the first eight requests fit in its queue.
    while (service.answered.size() < 8) service.awaitLine("answered ");
    service.beginStop();
    checkEachAcceptedRequestWasAnsweredOnce(service, service.finish());
}

void answers502WhenEverySupplierFails(const std::string& program) {
    const http::SlowServer suppliers(0ms, [](const std::string&) { return http::Response{500, ""}; });
    RunningService service(program, suppliers);
    BOOST_TEST_EQ(service.quote(1).status, 502U);

    const Figures figures = service.awaitMetrics([](const Figures& now) {
        return now.at("lookups_completed_total") == 3 && now.at("lookups_run_seconds_count") == 3;
    });
    BOOST_TEST_EQ(figures.at("lookups_run_seconds_bucket{le=\"+Inf\"}"), 3);
    BOOST_TEST_GT(figures.at("lookups_run_seconds_sum"), 0);
    BOOST_TEST_EQ(service.awaitMetrics([](const Figures&) { return true; }).at("lookups_failed_total"), 3);
    service.beginStop();
    service.finish();
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument("usage: service_test SERVICE");
    drainsAFullPool(argv[1]);
    stopsWhileRequestsArrive(argv[1]);
    answers502WhenEverySupplierFails(argv[1]);
    return boost::report_errors();
} catch (const std::exception& error) {
    BOOST_ERROR(error.what());
    return boost::report_errors();
}
