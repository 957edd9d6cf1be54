package dev.workflowstream.faults;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.WriteResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Makes the writes that a test asks for, of the {@link Chunks} from {@code first} on, and tells it what the library
 * said: one line for each write, with an {@link Answer} and an index.
 */
@RestController
class WriteRoutes {

    enum Answer {
        STORED,
        CONFLICT,
        ENDED,
        REFUSED,
        UNKNOWN
    }

    private final StreamWriter writer;
    private final TransactionTemplate transactions;

    WriteRoutes(StreamWriter writer, TransactionTemplate transactions) {
        this.writer = writer;
        this.transactions = transactions;
    }

    @PostMapping("/plain/{stream}/{first}/{count}")
    String plain(@PathVariable String stream, @PathVariable long first, @PathVariable int count) {
        return answer(() -> writer.write(stream, Batch.text(Chunks.texts(first, count))));
    }

    @PostMapping("/at/{stream}/{first}/{count}")
    String at(@PathVariable String stream, @PathVariable long first, @PathVariable int count, long index) {
        return answer(() ->
                writer.write(stream, Batch.text(Chunks.texts(first, count)).at(index)));
    }

    @PostMapping("/async/{stream}/{first}/{count}")
    String async(@PathVariable String stream, @PathVariable long first, @PathVariable int count) {
        List<CompletableFuture<WriteResult>> results = Chunks.texts(first, count).stream()
                .map(text -> writer.writeAsync(stream, Batch.text(text)))
                .toList();
        return results.stream().map(result -> answer(result::join)).collect(Collectors.joining("\n"));
    }

    @PostMapping("/transaction/{stream}/{first}/{count}")
    String transaction(@PathVariable String stream, @PathVariable long first, @PathVariable int count, boolean commit) {
        AtomicBoolean committing = new AtomicBoolean();
        try {
            WriteResult result = transactions.execute(status -> {
                WriteResult written = writer.write(stream, Batch.text(Chunks.texts(first, count)));
                committing.set(commit);
                if (!commit) {
                    status.setRollbackOnly();
                }
                return written;
            });
            return commit ? answer(() -> result) : Answer.REFUSED + " 0";
        } catch (RuntimeException e) {
            return (committing.get() ? Answer.UNKNOWN : Answer.REFUSED) + " 0";
        }
    }

    @PostMapping("/end/{stream}/{state}")
    String end(@PathVariable String stream, @PathVariable StreamState state) {
        try {
            return (switch (state) {
                        case COMPLETED -> writer.complete(stream);
                        case CANCELLED -> writer.cancel(stream);
                        default -> writer.fail(stream, "as the test asked");
                    })
                    .state()
                    .name();
        } catch (StreamException e) {
            return "";
        }
    }

    static String answer(Supplier<WriteResult> write) {
        try {
            return Answer.STORED + " " + write.get().lastIndex();
        } catch (StreamException | CompletionException e) {
            Throwable error = e instanceof CompletionException ? e.getCause() : e;
            if (error instanceof StreamConflictException conflict) {
                return Answer.CONFLICT + " " + conflict.expected();
            }
            return (error instanceof UnknownOutcomeException
                            ? Answer.UNKNOWN
                            : error instanceof StreamEndedException ? Answer.ENDED : Answer.REFUSED)
                    + " 0";
        }
    }
}
