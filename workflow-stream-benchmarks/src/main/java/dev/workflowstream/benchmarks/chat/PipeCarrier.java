package dev.workflowstream.benchmarks.chat;

import dev.workflowstream.StreamState;
import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Ours;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** workflow-stream with default settings: {@code pipeText}, and a follower on this node or over SSE on another. */
final class PipeCarrier implements Carrier {

    private final Ours node;
    private final int ssePort;
    private @Nullable MeterRegistry meters;

    /** @param ssePort of the other node, or 0 to follow on this one */
    PipeCarrier(String url, int ssePort, String... properties) {
        this.node = new Ours(url, properties);
        this.ssePort = ssePort;
    }

    @Override
    public void open(Answer answer) {
        var unused = node.writer.pipeText(answer.stream, answer).whenComplete((info, error) -> {
            if (error != null) {
                answer.fail(error);
            } else if (info.state() != StreamState.COMPLETED) {
                answer.fail(new IllegalStateException(info.toString()));
            }
        });
        if (ssePort == 0) {
            node.reader
                    .followFlux(answer.stream, 0)
                    .subscribe(chunk -> answer.receive(chunk.bytes()), answer::fail, answer::end);
        } else {
            // Text comes as a JSON string, and this text has nothing to escape.
            Consumer<byte[]> unquote = data -> answer.receive(Arrays.copyOfRange(data, 1, data.length - 1));
            EventSource.follow(ssePort, "/streams/" + answer.stream, unquote)
                    .subscribe(null, answer::fail, answer::end);
        }
    }

    /** The first call turns the meters on. */
    @Override
    public double pacing() {
        if (meters == null) {
            meters = node.meter();
        }
        TimeGauge delay = meters.find("workflow.stream.pipes.delay").timeGauge();
        return delay == null ? Double.NaN : delay.value(TimeUnit.MILLISECONDS);
    }
}
