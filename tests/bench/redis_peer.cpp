#include "bench/redis_peer.h"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <filesystem>

#include "bench/measure.h"
#include "support/await.h"

namespace tickwell::bench {
namespace {

constexpr const char* kHitScript = R"(
local e = redis.call('HMGET', KEYS[1], 'h', 'p', 't')
local health = math.min(100, e[1] + (2 + 0.25 * e[2]) * (ARGV[2] - e[3]) / 1e6)
health = math.max(0, health + ARGV[1])
redis.call('HSET', KEYS[1], 'h', health, 't', ARGV[2]))";

// Debian's redis-server package is this link and a system service, which nobody asked for.
std::string LinkServer(const std::string& directory) {
  std::filesystem::create_symlink("/usr/bin/redis-check-rdb", directory + "/redis-server");
  return directory + "/redis-server";
}

int FreePort() {
  boost::asio::io_context io;
  return boost::asio::ip::tcp::acceptor(io, {boost::asio::ip::address_v4::loopback(), 0})
      .local_endpoint()
      .port();
}

}  // namespace

RedisServer::RedisServer(const std::string& directory)
    : port_(FreePort()),
      process_(LinkServer(directory),
               {"--bind", "127.0.0.1", "--port", std::to_string(port_), "--dir", directory,
                "--save", "", "--appendonly", "yes", "--appendfsync", "always",
                "--auto-aof-rewrite-percentage", "0"}) {
  AwaitThat([&] {
    Require(!process_.HasExited(), "redis-server starts");
    return process_.out().find("Ready to accept") != std::string::npos;
  });
}

RedisConnection::RedisConnection(const RedisServer& server)
    : context_(redisConnect("127.0.0.1", server.port()), redisFree) {}

std::string RedisConnection::LoadScript(const char* script) {
  redisAppendCommand(context_.get(), "SCRIPT LOAD %s", script);
  return TakeReplies(1);
}

void RedisConnection::Queue(const std::string& command) {
  redisAppendCommand(context_.get(), command.c_str());
}

void RedisConnection::Send() {
  for (int is_done = 0; is_done == 0;)
    Require(redisBufferWrite(context_.get(), &is_done) == REDIS_OK, "Redis can be written to");
}

std::string RedisConnection::TakeReplies(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    void* taken = nullptr;
    Require(redisGetReply(context_.get(), &taken) == REDIS_OK, "Redis replies");
    const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(taken),
                                                             freeReplyObject);
    if (reply->str != nullptr) text = reply->str;
    Require(reply->type != REDIS_REPLY_ERROR, "Redis takes its commands");
  }
  return text;
}

RedisPeer::RedisPeer(const std::string& directory, const Values& start)
    : server_(directory), script_(connection_.LoadScript(kHitScript)) {
  for (std::size_t i = 0; i < start[0].size(); ++i) {
    connection_.Queue(fmt::format("HSET {} h {} s {} u {} m {} p {} t 0", i + 1, start[0][i],
                                  start[1][i], start[2][i], start[3][i], start[4][i]));
    if (i % 10'000 == 9'999 || i + 1 == start[0].size()) connection_.TakeReplies(i % 10'000 + 1);
  }
}

void RedisPeer::Hit(const ModifyCommand& hits, Micros now) {
  for (std::size_t i = 0; i < hits.ids.size(); ++i)
    QueueHit(hits.ids[i], hits.add[0].values[i], now);
  connection_.TakeReplies(hits.ids.size());
}

double RedisPeer::HealthOf(EntityId id, Micros now) {
  QueueHit(id, 0, now);
  connection_.Queue(fmt::format("HGET {} h", ToNumber(id)));
  return std::stod(connection_.TakeReplies(2));
}

void RedisPeer::QueueHit(EntityId id, double amount, Micros now) {
  connection_.Queue(fmt::format("EVALSHA {} 1 {} {} {}", script_, ToNumber(id), amount, now));
}

}  // namespace tickwell::bench
