package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ApiGrowthTest {

    private final Process process = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(), "--list-modules")
            .start();
    private final List<Object> examples = List.of(
            "s",
            0L,
            1,
            new byte[0],
            List.of(),
            Flux.empty(),
            InputStream.nullInputStream(),
            process,
            SourceOptions.utf8());

    ApiGrowthTest() throws IOException {}

    /** Thrown by every abstract method of the decorator. */
    private static final class Forwarded extends RuntimeException {}

    @ParameterizedTest
    @ValueSource(classes = {StreamWriter.class, StreamReader.class, StreamProducer.class})
    void aDecoratorThatCompilesGetsEveryCall(Class<?> api) {
        Object decorator = Proxy.newProxyInstance(api.getClassLoader(), new Class<?>[] {api}, (self, method, given) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(self, method, given);
            }
            throw new Forwarded();
        });

        assertThat(api.getMethods())
                .allSatisfy(method -> assertThatThrownBy(() -> method.invoke(decorator, arguments(method)))
                        .hasCauseInstanceOf(Forwarded.class));
    }

    /** A missing primitive is an error to Jackson, so a component that is added must be nullable. */
    @Test
    void storedJsonOfTheRecordsStaysReadable() {
        JsonMapper json = JsonMapper.shared();
        String info = """
                {"id":7,"name":"s","mediaType":"text/plain","kind":"TEXT","state":"OPEN","lastIndex":4,"size":9,
                 "createdAt":"2026-01-01T00:00:00Z","updatedAt":"2026-01-01T00:00:00Z","era":1,"firstIndex":0}""";
        String result = """
                {"streamId":7,"lastIndex":4,"state":"OPEN","repeated":false,"senderNumber":-1,"era":1}""";
        String options = """
                {"mediaType":"text/plain","aloneInRun":true,"takingOver":false}""";

        assertThat(json.readValue(info, StreamInfo.class).nextIndex()).isEqualTo(5);
        assertThat(json.readValue(result, WriteResult.class).lastIndex()).isEqualTo(4);
        assertThat(json.readValue(options, StreamOptions.class))
                .isEqualTo(StreamOptions.text().onlyIfRunIsIdle());
    }

    private Object[] arguments(Method method) {
        return Arrays.stream(method.getParameterTypes()).map(this::any).toArray();
    }

    private Object any(Class<?> type) {
        return examples.stream()
                .filter(example -> ClassUtils.isAssignableValue(type, example))
                .findFirst()
                .orElse(null);
    }
}
