package dev.workflowstream.chat.providers;

import static dev.workflowstream.chat.providers.Reply.reply;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The mocks refuse what their providers refuse. A conversation is written as the names of its messages. */
class ProviderRulesTest {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String CALL = "{'role':'assistant','tool_calls':[{'id':'%s','function':{'arguments':%s}}]}";
    private static final Map<String, String> COMPLETIONS = Map.of(
            "user", "{'role':'user','content':'Hi'}",
            "text", "{'role':'assistant','content':'Hello'}",
            "blank", "{'role':'assistant','content':' '}",
            "empty", "{'role':'assistant','content':null}",
            "call", CALL.formatted("abcdefghi", "'{}'"),
            "objectCall", CALL.formatted("abcdefghi", "{}"),
            "longId", CALL.formatted("a".repeat(41), "'{}'"),
            "result", "{'role':'tool','tool_call_id':'abcdefghi','content':'1'}",
            "otherResult", "{'role':'tool','tool_call_id':'123456789','content':'1'}");

    private static final String AFTER_HI = AnthropicWire.prefix("", List.of(), List.of("user: Hi"));
    private static final String THINKING =
            "{'type':'thinking','thinking':'Hm','signature':'" + Wire.sign("Hm") + AFTER_HI + "'},";
    private static final String REDACTED = "{'type':'redacted_thinking','data':'" + Wire.sign("") + AFTER_HI + "'},";
    private static final String USE =
            "{'role':'assistant','content':[%s{'type':'tool_use','id':'%s','name':'f','input':{}}]}";
    private static final Map<String, String> MESSAGES = Map.ofEntries(
            Map.entry("user", "{'role':'user','content':'Hi'}"),
            Map.entry("text", "{'role':'assistant','content':'Hello'}"),
            Map.entry("blank", "{'role':'assistant','content':[{'type':'text','text':' '}]}"),
            Map.entry("empty", "{'role':'assistant','content':[]}"),
            Map.entry("call", USE.formatted(THINKING + REDACTED, "a")),
            Map.entry("unsigned", USE.formatted("", "a")),
            Map.entry("unredacted", USE.formatted(THINKING, "a")),
            Map.entry("forged", USE.formatted(THINKING.replace("'Hm'", "'Ha'") + REDACTED, "a")),
            Map.entry("badId", USE.formatted(THINKING + REDACTED, "a.b")),
            Map.entry("result", "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a'}]}"),
            Map.entry(
                    "lateResult",
                    "{'role':'user','content':[{'type':'text','text':'Hi'},{'type':'tool_result','tool_use_id':'a'}]}"));

    private static final String FUNCTION = "{'role':'model','parts':[{'functionCall':{'name':'f','args':{}}%s}]}";
    private static final Map<String, String> CONTENTS = Map.of(
            "user", "{'role':'user','parts':[{'text':'Hi'}]}",
            "text", "{'role':'model','parts':[{'text':'Hello'}]}",
            "blank", "{'role':'model','parts':[{'text':''}]}",
            "empty", "{'role':'model','parts':[]}",
            "call", FUNCTION.formatted(",'thoughtSignature':'" + Wire.sign("f{}") + "'"),
            "unsigned", FUNCTION.formatted(""),
            "forged", FUNCTION.formatted(",'thoughtSignature':'" + Wire.sign("g{}") + "'"),
            "result", "{'role':'user','parts':[{'functionResponse':{'name':'f','response':{}}}]}");

    enum Api {
        OPENAI,
        MISTRAL,
        ANTHROPIC,
        GEMINI,
        OLLAMA
    }

    private record Format(Wire wire, String path, String field, Map<String, String> messages, String errorPointer) {}

    @ParameterizedTest
    @CsvSource(textBlock = """
            OPENAI,    text user user call result user
            MISTRAL,   user call result text user
            ANTHROPIC, user call result
            ANTHROPIC, user unsigned result text user
            GEMINI,    user call result call result
            GEMINI,    user unsigned result text user
            OLLAMA,    text user user objectCall result
            """)
    void aConversationThatKeepsTheRulesIsAnswered(Api api, String conversation) throws Exception {
        assertThat(send(format(api), conversation, "Hi").body()).contains("Answered");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            OPENAI,    user empty user,              got null
            OPENAI,    user longId result,           40 characters
            OPENAI,    user call user,               must be followed by tool messages
            OPENAI,    user call,                    must be followed by tool messages
            OPENAI,    user call otherResult,        must be followed by tool messages
            OPENAI,    user text result,             must be followed by tool messages
            MISTRAL,   text user,                    must start with a user
            MISTRAL,   user user,                    must alternate
            MISTRAL,   user text text user,          must alternate
            MISTRAL,   user call result user,        after role 'tool'
            MISTRAL,   user text,                    Expected last role
            MISTRAL,   user blank user,              either content or tool_calls
            MISTRAL,   user longId result,           length of 9
            MISTRAL,   user call user,               Not the same number
            ANTHROPIC, text user,                    first message
            ANTHROPIC, user user,                    must alternate
            ANTHROPIC, user text,                    must end with a user
            ANTHROPIC, user empty user,              non-empty content
            ANTHROPIC, user blank user,              non-whitespace
            ANTHROPIC, user badId result,            should match pattern
            ANTHROPIC, user call result call result, must be unique
            ANTHROPIC, user call user,               immediately after
            ANTHROPIC, user call lateResult,         immediately after
            ANTHROPIC, user unsigned result,         must start with a thinking block
            ANTHROPIC, user unredacted result,       cannot be modified
            ANTHROPIC, user forged result,           Invalid `signature`
            ANTHROPIC, user text user call result text user, different conversation
            GEMINI,    call result,                  alternate
            GEMINI,    user user,                    alternate
            GEMINI,    user text,                    ends with a user
            GEMINI,    user empty user,              must not be empty
            GEMINI,    user blank user,              text parameter
            GEMINI,    user call user,               number of function response parts
            GEMINI,    user call result result,      number of function response parts
            GEMINI,    user unsigned result,         missing a thought_signature
            GEMINI,    user forged result,           Corrupted
            OLLAMA,    user call result,             cannot unmarshal
            """)
    void aConversationThatBreaksARuleIsRefused(Api api, String conversation, String error) throws Exception {
        assertThat(refusal(api, conversation, "Hi")).contains(error);
    }

    @ParameterizedTest
    @EnumSource
    void aPromptOverTheContextIsRefused(Api api) throws Exception {
        assertThat(refusal(api, "user", "x".repeat(MockProvider.CONTEXT_BYTES)))
                .contains("token", Integer.toString(MockProvider.CONTEXT_BYTES));
    }

    private static String refusal(Api api, String conversation, String question) throws Exception {
        Format format = format(api);
        HttpResponse<String> response = send(format, conversation, question);
        assertThat(response.statusCode()).isEqualTo(400);
        return Wire.parse(response.body()).at(format.errorPointer()).asString();
    }

    private static Format format(Api api) {
        String completions = "/v1/chat/completions";
        String generate = "/v1beta/models/mock:streamGenerateContent?alt=sse";
        return switch (api) {
            case OPENAI -> new Format(new OpenAiWire(), completions, "messages", COMPLETIONS, "/error/message");
            case MISTRAL -> new Format(new MistralWire(), completions, "messages", COMPLETIONS, "/message");
            case ANTHROPIC -> new Format(new AnthropicWire(), "/v1/messages", "messages", MESSAGES, "/error/message");
            case GEMINI -> new Format(new GeminiWire(), generate, "contents", CONTENTS, "/error/message");
            case OLLAMA -> new Format(new OllamaWire(), "/api/chat", "messages", COMPLETIONS, "/error");
        };
    }

    /** Sends it to a model that has thought and called a tool before. */
    private static HttpResponse<String> send(Format format, String conversation, String question) throws Exception {
        try (MockProvider model = new MockProvider(format.wire())) {
            model.script(reply().think("Hm").thinkRedacted().call("f", "{}"), saying("Answered"));
            post(model, format, "user", "Hi");
            return post(model, format, conversation, question);
        }
    }

    private static HttpResponse<String> post(MockProvider model, Format format, String conversation, String question)
            throws IOException, InterruptedException {
        String body = Stream.of(conversation.split(" "))
                .map(format.messages()::get)
                .collect(Collectors.joining(",", "{'" + format.field() + "':[", "]}"))
                .replace("Hi", question)
                .replace('\'', '"');
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(model.url() + format.path()))
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
