import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.*;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;

/**
 * An app of the last release, for the upgrade tests. It is compiled against the released jars when it starts. It
 * answers each line of its input, a verb and one argument, with a line that begins with "=> ".
 */
public class ReleasedApp {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    public static class Beans {

        @Bean
        public HandOverHandler finisher() {
            return producer -> producer.pipeText(Flux.just("finished by the release"));
        }
    }

    final ConfigurableApplicationContext context;
    final StreamWriter writer;
    final StreamReader reader;
    final Set<String> stopped = ConcurrentHashMap.newKeySet();
    final Map<String, CompletableFuture<String>> work = new ConcurrentHashMap<>();
    final Map<String, StreamState> events = new ConcurrentHashMap<>();
    final List<String> results = new ArrayList<>();

    ReleasedApp(ConfigurableApplicationContext context) {
        this.context = context;
        writer = context.getBean(StreamWriter.class);
        reader = context.getBean(StreamReader.class);
        context.getBean(PostgresSubscribableChannel.class).subscribe(message -> {
            StreamEndedEvent event = (StreamEndedEvent) message.getPayload();
            events.put(event.name(), event.state());
        });
    }

    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(Beans.class, args)) {
            ReleasedApp app = new ReleasedApp(context);
            System.out.println("=> started");
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                String[] words = line.split(" ");
                System.out.println("=> " + app.answer(words[0], words[1]));
            }
        }
    }

    String answer(String verb, String name) throws Exception {
        switch (verb) {
            case "pipe" -> {
                Flux<String> numbers = Flux.interval(Duration.ofMillis(20))
                        .onBackpressureBuffer()
                        .takeUntil(number -> stopped.contains(name))
                        .map(String::valueOf);
                work.put(name, writer.pipeText(name, numbers)
                        .thenApply(info -> info.state() + " " + info.nextIndex())
                        .toCompletableFuture());
            }
            case "follow" -> work.put(name, reader.followFlux(name, 0)
                    .map(Chunk::text)
                    .collectList()
                    .map(String::valueOf)
                    .toFuture());
            case "finish" -> {
                stopped.add(name);
                return work.get(name).get();
            }
            case "tour" -> {
                results.clear();
                tour(name);
                return String.join(" | ", results).replace(name, "run");
            }
            case "chats" -> {
                String[] numbers = name.split(",");
                IntStream.range(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1]))
                        .parallel()
                        .forEach(chat -> writeChat("c" + chat, Integer.parseInt(numbers[2])));
                return "written";
            }
            default -> throw new IllegalArgumentException(verb);
        }
        return "begun";
    }

    /** Gives Alice a chat. Each message has its number as its id, and says where it belongs. */
    void writeChat(String id, int length) {
        List<ChatMessage> messages = IntStream.range(0, length)
                .mapToObj(i -> i % 2 == 0
                        ? ChatMessage.user("" + i, id + " " + i)
                        : ChatMessage.assistant("" + i, id + " " + i))
                .toList();
        for (int from = 0; from < length; from += 1000) {
            context.getBean(ChatHistory.class).append(id, "alice", messages.subList(from, Math.min(length, from + 1000)));
        }
    }

    /** Has the node call every function of the schema that it knows. What it notes depends on no time and no id. */
    void tour(String run) throws Exception {
        StreamOptions text = StreamOptions.text();
        String plain = run + "/plain";
        note(() -> writer.write(plain, Batch.text("a", "b")).lastIndex());
        Set<String> seen = ConcurrentHashMap.newKeySet();
        var following = reader.followRunFlux(run)
                .filter(event -> event.type() == RunEvent.Type.CHUNK)
                .map(event -> event.chunk().text())
                .subscribe(seen::add);
        note(() -> writer.append(plain, "c"));
        note(() -> writer.write(plain, Batch.text("c").at(2)).repeated());
        note(() -> writer.write(plain, Batch.text("other").at(2)));
        note(() -> writer.write(plain, Batch.text("d").sentBy("phone", 1, 0)).senderNumber());
        note(() -> writer.write(plain, Batch.text("d").sentBy("phone", 1, 0)).repeated());
        note(() -> writer.write(plain, Batch.text("stale").sentBy("phone", 0, 1)));
        note(() -> writer.write(plain, Batch.text("e").orderedBy("m")).lastIndex());
        note(() -> writer.write(plain, Batch.text("early").orderedBy("l")));
        note(() -> writer.create(plain, StreamOptions.json()));
        note(() -> writer.create(run + "/alone", text.onlyIfRunIsIdle()));
        context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
            writer.append(plain, "undone");
            status.setRollbackOnly();
        });
        context.getBean(TransactionTemplate.class)
                .executeWithoutResult(status -> writer.append(run + "/joined", "j"));

        await(() -> seen.contains("e")); // A trim would fail a follower that is behind it.
        note(() -> writer.trim(plain, 1));
        note(() -> texts(reader.read(plain, 0).stream()));
        note(() -> texts(reader.read(plain, 1).stream()));
        note(() -> texts(reader.readBackwards(plain, -1).stream()));
        note(() -> texts(reader.page(plain, -3, 2).chunks().stream()));
        note(() -> writer.fail(plain, "why"));
        note(() -> writer.append(plain, "after the end"));
        note(() -> writer.cancel(run + "/joined"));

        String produced = run + "/produced";
        StreamProducer first = writer.produce(produced, text);
        note(() -> first.append("first"));
        note(() -> writer.append(produced, "not the producer"));
        StreamProducer second = writer.produce(produced, text.takeOver());
        note(() -> second.append("second"));
        note(second::complete);
        StreamProducer packed = writer.produce(run + "/packed", text.retainedFor(Duration.ofDays(1)));
        for (int i = 0; i < 20; i++) {
            packed.append("p" + i);
            writer.append(run + "/compacted", "c" + i);
        }
        note(packed::complete);
        long compacted = writer.complete(run + "/compacted").id();
        await(() -> count("stream_segment where stream_id = " + compacted) < 5);
        note(() -> texts(reader.read(run + "/packed", 15).stream()));
        note(() -> texts(reader.read(run + "/compacted", 15).stream()));

        String idle = run + "/idle";
        writer.write(idle, Batch.text("a").creating(text.expiringWhenIdle(Duration.ofHours(1))));
        change(idle, "expires_at = now() + interval '10 minutes'");
        reader.page(idle, 0, 1);
        await(() -> count("stream where name = '" + idle + "' and expires_at > now() + interval '30 minutes'") == 1);

        String dead = run + "/dead";
        writer.append(dead, "a");
        change(dead, "producer = 42, lease = '1 s'");
        note(() -> reader.follow(dead, 1).iterator().hasNext());
        note(() -> reader.info(dead).orElseThrow());

        await(() -> seen.containsAll(List.of("j", "second", "p19", "c19")));
        following.dispose();

        writer.applyRetention(plain, Duration.ofDays(2));
        writer.applyRetention(Duration.ofDays(3));
        note(() -> count("stream where run = '" + run + "' and retained_until > now() + interval '50 hours'"));
        note(() -> reader.list(run, 100).stream().map(ReleasedApp::describe).toList());
        await(() -> events.containsKey(dead));
        note(() -> events.get(dead));

        StreamPosition position = StreamPosition.after(run + "/compacted", compacted, 3);
        note(() -> writer.deleteRun(run));
        await(() -> count("stream_segment where stream_id = " + compacted) == 0);
        note(() -> texts(reader.follow(position).stream()));
    }

    void note(Callable<Object> call) throws Exception {
        try {
            Object result = call.call();
            results.add(result instanceof StreamInfo info ? describe(info) : String.valueOf(result));
        } catch (StreamConflictException e) {
            results.add(e.conflict() + " " + e.expected());
        } catch (StreamException e) {
            results.add(e.getClass().getSimpleName());
        }
    }

    static String describe(StreamInfo info) {
        return Stream.of(info.name(), info.mediaType(), info.kind(), info.state(), info.reason(), info.firstIndex(),
                        info.nextIndex(), info.size(), info.era(), info.idleTtl(), info.endedAt() != null)
                .toList()
                .toString();
    }

    static List<String> texts(Stream<Chunk> chunks) {
        return chunks.map(Chunk::text).toList();
    }

    int count(String from) {
        return context.getBean(JdbcTemplate.class)
                .queryForObject("select count(*) from " + schema() + "." + from, int.class);
    }

    void change(String stream, String assignments) {
        context.getBean(JdbcTemplate.class)
                .update("update " + schema() + ".stream set " + assignments + " where name = ?", stream);
    }

    String schema() {
        return context.getEnvironment().getRequiredProperty("workflow.stream.schema.name");
    }

    static void await(Callable<Boolean> condition) {
        org.awaitility.Awaitility.await().atMost(Duration.ofSeconds(30)).until(condition);
    }
}
