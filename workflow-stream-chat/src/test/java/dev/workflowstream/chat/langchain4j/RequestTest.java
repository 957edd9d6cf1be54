package dev.workflowstream.chat.langchain4j;

import static dev.workflowstream.chat.langchain4j.Agents.answer;
import static dev.workflowstream.chat.langchain4j.Agents.failure;
import static dev.workflowstream.chat.langchain4j.Agents.question;
import static dev.workflowstream.chat.langchain4j.Agents.turn;
import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.query.Query;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.ModelRequest;
import dev.workflowstream.chat.providers.OpenAiWire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTest {

    private static final String OSLO = "{\"city\":\"Oslo\"}";
    private static final byte[] BYTES = {0, 1, 2};

    @AutoClose
    private final MockProvider provider = new MockProvider(new OpenAiWire());

    private final StreamingChatModel model = Agents.openAi(provider).build();
    private final List<Query> queries = new CopyOnWriteArrayList<>();
    private final ChatAgent agent = new TripChats().agent(model, query -> {
        queries.add(query);
        return List.of(
                Content.from(TextSegment.from("Fjords", Metadata.from("url", "https://example.com/norway"))),
                Content.from(TextSegment.from("Trams", Metadata.from("file_name", "oslo.pdf"))));
    });

    @Test
    void theManualsExamplesAreCompiled() throws IOException {
        String source = Files.readString(Path.of("src/test/java/dev/workflowstream/chat/langchain4j/TripChats.java"));

        assertThat(Pattern.compile("(?s)```java\n(.*?)```")
                        .matcher(Files.readString(Path.of("../docs/langchain4j.md")))
                        .results())
                .isNotEmpty()
                .allSatisfy(example -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
    }

    @Test
    void theManualsChatAnswersWithItsTool() {
        provider.script(calling("forecast", OSLO), saying("Sunny"));

        assertThat(answer(new TripChats().chat(model).agent()).text()).isEqualTo("Sunny");
        assertThat(provider.lastRequest().results()).singleElement().asString().contains("Sunny in Oslo");
    }

    @Test
    void theOptionsReachTheModel() {
        provider.script(saying("Sunny"));

        answer(agent);

        ModelRequest request = provider.lastRequest();
        assertThat(request.system()).isEqualTo("You help Ada plan trips.");
        assertThat(request.tools()).containsExactly("forecast", "confirm");
        assertThat(request.json()
                        .at("/tools/1/function/parameters/properties/question/type")
                        .asString())
                .isEqualTo("string");
        assertThat(request.json().path("temperature").asDouble()).isEqualTo(0.2);
        assertThat(request.json().path("model").asString()).isEqualTo("mock");
    }

    @Test
    void aProvidersOwnParametersGoWithTheTools() {
        LangChain4j.Request request = LangChain4j.request(model)
                .parameters(OpenAiChatRequestParameters.builder().seed(7).build())
                .tools(new TripChats.Weather());
        provider.script(saying("Sunny"));

        answer(LangChain4j.agent(turn -> request));

        assertThat(provider.lastRequest().json().path("seed").asInt()).isEqualTo(7);
        assertThat(provider.lastRequest().tools()).containsExactly("forecast");
    }

    @Test
    void documentsAreFoundOnceAndGoWithEachModelCall() {
        provider.script(calling("forecast", OSLO), saying("Sunny"));

        ChatMessage answer = answer(agent);

        assertThat(answer.parts(Part.Source.class))
                .containsExactly(
                        new Part.Source("https://example.com/norway", null),
                        Part.Source.document("oslo.pdf", "oslo.pdf"));
        assertThat(queries).map(Query::text).containsExactly("Oslo?");
        assertThat(queries.get(0).metadata().chatMemoryId()).isEqualTo("trip");
        assertThat(provider.calls())
                .hasSize(2)
                .allSatisfy(call -> assertThat(call.request.lines().get(0)).contains("Oslo?", "Fjords", "Trams"));
    }

    @Test
    void aQuestionKeepsItsFilesBesideTheDocuments() {
        provider.script(saying("Nice"));

        answer(agent, turn(question(new Part.Text("Where?"), Part.File.of("image/png", null, BYTES))));

        assertThat(provider.lastRequest().last().text()).contains("Where?", "Fjords");
        assertThat(provider.lastRequest().blocks(ModelRequest.File.class)).hasSize(1);
    }

    @Test
    void nothingIsRetrievedForAQuestionWithoutText() {
        provider.script(saying("Nice"));

        ChatMessage answer = answer(agent, turn(question(Part.File.of("image/png", null, BYTES))));

        assertThat(answer.text()).isEqualTo("Nice");
        assertThat(queries).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"audio/wav, input_audio", "video/mp4, video_url"})
    void aFileIsSentAsItsKindOfContent(String mediaType, String kind) {
        provider.script(saying("Nice"));

        answer(LangChain4j.agent(model), turn(question(Part.File.of(mediaType, null, BYTES))));

        assertThat(provider.lastRequest()
                        .json()
                        .at("/messages/0/content/0/" + kind)
                        .toString())
                .contains("AAEC");
    }

    @ParameterizedTest
    @CsvSource({"application/zip, 3", "image/png, 0"})
    void aFileThatCannotBeSentIsRefused(String mediaType, int size) {
        ChatMessage question = question(Part.File.of(mediaType, null, new byte[size]));

        assertThat(failure(agent, turn(question)).code()).isEqualTo(Code.REFUSED);
        assertThat(provider.calls()).isEmpty();
    }
}
