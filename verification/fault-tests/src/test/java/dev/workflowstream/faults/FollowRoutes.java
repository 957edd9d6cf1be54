package dev.workflowstream.faults;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Signal;

/**
 * Follows with the Java API and tells the test whatever that delivers. It reports in the frames of {@code SseStream},
 * so that one client records every kind of reader.
 */
@RestController
class FollowRoutes {

    private final StreamReader reader;

    FollowRoutes(StreamReader reader) {
        this.reader = reader;
    }

    @GetMapping("/{form:cursor|flux}/{stream}")
    void follow(
            @PathVariable String form,
            @PathVariable String stream,
            long startIndex,
            @RequestHeader("Last-Event-ID") Optional<String> lastId,
            HttpServletResponse response)
            throws IOException {
        response.setContentType("text/event-stream;charset=UTF-8");
        PrintWriter out = response.getWriter();
        StreamPosition position = lastId.map(id -> Arrays.stream(id.split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray())
                .map(id -> new StreamPosition(stream, id[0], id[1], id[2] == 1, id[3]))
                .orElse(StreamPosition.start(stream, startIndex));
        try (ChunkCursor cursor = reader.follow(position)) {
            position = cursor.position();
            if (position.streamId() == 0) {
                return; // It does not exist yet, so there is no position to report. The client asks again.
            }
            tell(position, out);
            if (form.equals("cursor")) {
                relay(cursor, out);
            } else {
                cursor.close();
                relay(position, out);
            }
            end(StreamState.COMPLETED.name(), out);
        } catch (StreamEndedException e) {
            end(e.state().name(), out);
        } catch (StreamUnavailableException | StreamNotFoundException e) {
            e.position().filter(resume -> resume.streamId() != 0).ifPresent(resume -> tell(resume, out));
        } catch (StreamGoneException e) {
            end(History.Read.GONE, out);
        } catch (StreamException e) {
            end(e.toString(), out);
        }
    }

    private static void relay(ChunkCursor cursor, PrintWriter out) {
        long next = cursor.position().index();
        for (ChunkCursor.Poll poll = cursor.poll(Duration.ZERO); !poll.ended(); ) {
            if (poll.chunk().isPresent()) {
                tell(poll.chunk().get(), next++, cursor.position(), out);
            } else {
                out.flush();
            }
            poll = cursor.poll(poll.chunk().isEmpty() ? Duration.ofSeconds(1) : Duration.ZERO);
        }
    }

    private void relay(StreamPosition position, PrintWriter out) {
        long next = position.index();
        // As signals, since the iterable would let an error overtake the chunks before it.
        for (Signal<Chunk> signal : reader.followFlux(position).materialize().toIterable()) {
            if (signal.isOnError()) {
                throw (RuntimeException) signal.getThrowable();
            }
            if (signal.isOnNext()) {
                Chunk chunk = signal.get();
                tell(chunk, next++, StreamPosition.after(position.stream(), position.streamId(), chunk.index()), out);
            }
        }
    }

    private static void tell(StreamPosition position, PrintWriter out) {
        out.print("event: start\n" + id(position) + "data: {\"startIndex\":" + position.index() + "}\n\n");
        out.flush();
    }

    /** The client counts chunks from the start, so a chunk that has another index goes out as damaged. */
    private static void tell(Chunk chunk, long index, StreamPosition after, PrintWriter out) {
        out.print(id(after) + "data: \"" + (chunk.index() == index ? chunk.text() : chunk) + "\"\n\n");
    }

    private static String id(StreamPosition at) {
        return "id: " + at.streamId() + " " + at.index() + " " + (at.reached() ? 1 : 0) + " " + at.era() + "\n";
    }

    private static void end(String state, PrintWriter out) {
        out.print("event: end\ndata: {\"state\":\"" + state + "\"}\n\n");
    }
}
