#include "sandbox/grant.hpp"

#include "sandbox/proxy_request.hpp"
#include "tests/support/support.hpp"

// These test the checks themselves. Nothing here opens a socket.
namespace bancada::sandbox {
namespace {

bool covered(const std::string& grant, const std::string& host, int port) {
    const std::vector grants{parse_grant(grant)};
    return find_grant(grants, {host, port}) != nullptr;
}

TEST(Grant, CoversItsOwnHostAndPortsOnly) {
    EXPECT_TRUE(covered("API.Example.com.", "api.example.com", 443));
    EXPECT_TRUE(covered("https://api.example.com/v1?x=1", "api.example.com", 80));
    EXPECT_TRUE(covered("example.com:8443", "example.com", 8443));
    EXPECT_TRUE(covered("*.example.com", "a.b.example.com", 443));
    EXPECT_TRUE(covered("2001:db8::1", "2001:db8::1", 443));
    EXPECT_FALSE(covered("example.com", "example.com", 22));
    EXPECT_FALSE(covered("example.com:8443", "example.com", 443));
    EXPECT_FALSE(covered("example.com", "api.example.com", 443));
    EXPECT_FALSE(covered("*.example.com", "badexample.com", 443));
    for (const char* text : {"*", "*.com", "*.0.1", "", "a b", "example.com:0", "example.com:99999",
                             "ftp://example.com"}) {
        EXPECT_THAT(error_of([&] { parse_grant(text); }), HasSubstr("is not a host")) << text;
    }
}

TEST(Grant, ANameMayNotLeadToAPrivateAddressUnlessThatAddressIsGranted) {
    const Grant name = parse_grant("example.com");
    for (const std::string address : {"127.0.0.1",
                                      "127.255.0.9",
                                      "0.0.0.0",
                                      "10.1.2.3",
                                      "172.16.0.1",
                                      "172.31.255.255",
                                      "192.168.0.1",
                                      "169.254.169.254",
                                      "100.100.100.200",
                                      "224.0.0.1",
                                      "255.255.255.255",
                                      "::1",
                                      "::",
                                      "fe80::1",
                                      "fd00:ec2::254",
                                      "ff02::1",
                                      "::ffff:127.0.0.1",
                                      "::ffff:a9fe:a9fe",
                                      "64:ff9b::10.0.0.1",
                                      "2002:7f00:1::",
                                      "2001::1"}) {
        EXPECT_FALSE(may_connect({name}, name, {address, 443})) << address;
        EXPECT_FALSE(may_connect({name, parse_grant("10.9.9.9")}, name, {address, 443})) << address;
        EXPECT_TRUE(may_connect({name, parse_grant(address)}, name, {address, 443})) << address;
        EXPECT_FALSE(may_connect({name, parse_grant(address)}, name, {address, 22})) << address;
    }
    for (const char* address :
         {"203.0.113.7", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::203.0.113.7"}) {
        EXPECT_TRUE(may_connect({name}, name, {address, 443})) << address;
    }
    EXPECT_FALSE(is_public_address("fe80::1%eth0"));
}

TEST(ProxyRequest, TheUrlDecidesTheHostInAnySpelling) {
    const auto destination = [](const std::string& line) {
        const auto request = parse_proxy_request(line + " HTTP/1.1\r\nHost: other");
        return request ? request->destination.authority() : "malformed";
    };
    EXPECT_EQ(destination("CONNECT Example.com:443"), "example.com:443");
    EXPECT_EQ(destination("GET http://granted@example.com/"), "example.com:80");
    EXPECT_EQ(destination("GET http://0x7f.1/"), "127.0.0.1:80");
    EXPECT_EQ(destination("CONNECT [0:0::1]:80"), "[::1]:80");
    for (const char* line : {"GET /", "CONNECT example.com", "GET file:///etc/passwd",
                             "GET http://a/ b", "GET https://a/"}) {
        EXPECT_EQ(destination(line), "malformed") << line;
    }
}

TEST(ProxyRequest, IsSentOnWithTheCheckedHostAndNothingMeantForTheProxy) {
    const auto request = parse_proxy_request(
        "POST http://example.com/a?b HTTP/1.1\r\nhost: other\r\nProxy-Authorization: "
        "x\r\nConnection: keep-alive\r\nAccept: */*");
    EXPECT_EQ(request.value_or(ProxyRequest()).head,
              "POST /a?b HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\nAccept: */*\r\n");
    EXPECT_FALSE(parse_proxy_request("GET http://a/ HTTP/1.1\r\nX: 1\rHost: other"));
    EXPECT_FALSE(parse_proxy_request("GET http://a/ HTTP/1.1\r\nHost : other"));
}

}  // namespace
}  // namespace bancada::sandbox
