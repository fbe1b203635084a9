#include "kernel/model/wire.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;

json content_of(const Message& message, bool marks_cache) {
    if (message.attachments.empty() && !marks_cache) return message.content;
    json parts = json::array({{{"type", "text"}, {"text", message.content}}});
    for (const Attachment& file : message.attachments) {
        const std::string url = "data:" + file.media_type + ";base64," + file.base64;
        parts.push_back(
            file.is_pdf()
                ? json{{"type", "file"}, {"file", {{"filename", file.name}, {"file_data", url}}}}
                : json{{"type", "image_url"}, {"image_url", {{"url", url}}}});
    }
    if (marks_cache) parts.back()["cache_control"] = {{"type", "ephemeral"}};
    return parts;
}

/// OpenRouter lists dollars for one token, as text; a router's price is "-1".
std::optional<double> listed_price(const json& text) {
    const json number = parse_shallow(text_of(text));
    return number.is_number() && number >= 0 ? std::optional(number.get<double>() * 1e6)
                                             : std::nullopt;
}

/// With a provider's key of the user's own, OpenRouter's cost is only its fee, and the provider
/// bills the rest. Nothing if a part is missing, so that the listed price applies.
std::optional<double> billed(const json& usage) {
    const json& cost = member(usage, "cost");
    const auto own =
        cost.is_number() && cost >= 0 ? std::optional(cost.get<double>()) : std::nullopt;
    if (member(usage, "is_byok") != true) return own;
    const json& upstream = member(member(usage, "cost_details"), "upstream_inference_cost");
    if (!upstream.is_number() || upstream <= 0) return std::nullopt;
    return own.value_or(0) + upstream.get<double>();
}

void read_counts(const json& usage, Reply& reply) {
    if (!member(usage, "prompt_tokens").is_number()) return;
    const auto input = count_of(member(usage, "prompt_tokens")),
               output = count_of(member(usage, "completion_tokens"));
    // Gemini bills its thinking, and counts it only in the total.
    const auto rest = std::max(count_of(member(usage, "total_tokens")), input) - input;
    const json& details = member(usage, "prompt_tokens_details");
    reply.usage = {input, std::max(output, rest), billed(usage),
                   std::max(count_of(member(details, "cached_tokens")),
                            count_of(member(usage, "prompt_cache_hit_tokens"))),  // DeepSeek's
                   count_of(member(details, "cache_write_tokens"))};
    if (rest > output ||
        count_of(member(member(usage, "completion_tokens_details"), "reasoning_tokens")) > 0)
        reply.thought = true;
}

void read_content(const json& delta, Reply& reply) {
    reply.add_thinking(std::max(text_of(member(delta, "reasoning_content")).size(),
                                text_of(member(delta, "reasoning")).size()));
    const json& content = member(delta, "content");
    reply.text += text_of(content);
    if (!content.is_array()) return;
    for (const json& part : content) {  // Mistral's, when it thinks
        reply.text += text_of(member(part, "text"));
        for (const json& thought : member(part, "thinking"))
            reply.add_thinking(text_of(member(thought, "text")).size());
    }
}

/// Chat completions: OpenAI, Gemini, DeepSeek, OpenRouter, vLLM and llama.cpp.
class OpenAi : public WireFormat {
    std::map<std::string, std::string> headers(const Endpoint& endpoint) const override {
        if (endpoint.key.empty()) return {};
        return {{"Authorization", "Bearer " + endpoint.key}};
    }

    std::string chat_path() const override { return "/chat/completions"; }

    json chat_body(const Endpoint& endpoint, const Conversation& conversation,
                   std::uint64_t most_output) const override {
        json body{{"model", endpoint.model}, {"stream", true}, {endpoint.limit_field, most_output}};
        if (endpoint.asks_for_usage) body["stream_options"] = {{"include_usage", true}};
        for (const auto& message : conversation) {
            const bool marks_cache = message.ends_prefix && endpoint.caches_on_request;
            body["messages"].push_back(
                {{"role", message.role}, {"content", content_of(message, marks_cache)}});
        }
        return body;
    }

    void read(const json& event, Reply& reply) const override {
        read_counts(member(event, "usage"), reply);
        const json& choices = member(event, "choices");
        if (!choices.is_array() || choices.empty()) return;
        const json& delta = member(choices[0], "delta");
        const std::string refusal = text_of(member(delta, "refusal")),
                          reason = text_of(member(choices[0], "finish_reason"));
        read_content(delta, reply);
        reply.text += refusal;
        if (!refusal.empty() || reason.starts_with("content_filter"))
            reply.ending = Ending::Refused;
        if (reason.empty() || reply.ending == Ending::Refused) return;
        const bool cut =
            reason == "length" || reason == "error" || reason == "insufficient_system_resource";
        reply.ending = cut                      ? Ending::Truncated
                       : reason == "repetition" ? Ending::Looping
                                                : Ending::Complete;
    }

    std::string list_path() const override { return "/models"; }

    std::map<std::string, ModelInfo> read_list(const json& list) const override {
        std::map<std::string, ModelInfo> models;
        for (const json& row : member(list, "data")) {
            std::string name = text_of(member(row, "id"));
            if (name.starts_with("models/")) name.erase(0, 7);  // Gemini's
            const json& pricing = member(row, "pricing");
            ModelInfo& info = models[name];
            info.context = count_of(member(row, "context_length"));
            info.most_output =
                count_of(member(member(row, "top_provider"), "max_completion_tokens"));
            const auto input = listed_price(member(pricing, "prompt")),
                       output = listed_price(member(pricing, "completion"));
            if (input && output) info.price = Price{*input, *output};
            for (const json& kind : member(member(row, "architecture"), "input_modalities")) {
                info.reads.insert(kind == "file" ? "pdf" : text_of(kind));
            }
        }
        return models;
    }
};

}  // namespace

const WireFormat& openai_wire() {
    static const OpenAi wire;
    return wire;
}

}  // namespace bancada::model
