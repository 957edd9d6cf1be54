package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.internal.history.AnswerMeters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records answers in Micrometer, from when it is bound. Any thread may call. */
public final class AnswerTimers implements AnswerMeters, MeterBinder {

    private final List<Meters> bound = new CopyOnWriteArrayList<>();

    private record Meters(Map<StreamState, Counter> answers, Counter retries, Timer firstToken) {}

    @Override
    public void bindTo(MeterRegistry registry) {
        Map<StreamState, Counter> answers = new EnumMap<>(StreamState.class);
        for (StreamState outcome : List.of(StreamState.COMPLETED, StreamState.FAILED, StreamState.CANCELLED)) {
            answers.put(
                    outcome,
                    Counter.builder("workflow.stream.chat.answers")
                            .description("Answers that have ended")
                            .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                            .register(registry));
        }
        bound.add(new Meters(
                answers,
                Counter.builder("workflow.stream.chat.retries")
                        .description("Times that an agent was asked again after a failure or a hand-over")
                        .register(registry),
                Timer.builder("workflow.stream.chat.first.token")
                        .description("Time from accepting a question to the agent's first part")
                        .register(registry)));
    }

    @Override
    public void ended(StreamState state) {
        bound.forEach(meters -> requireNonNull(meters.answers().get(state)).increment());
    }

    @Override
    public void retried() {
        bound.forEach(meters -> meters.retries().increment());
    }

    @Override
    public void firstToken(long nanos) {
        bound.forEach(meters -> meters.firstToken().record(nanos, NANOSECONDS));
    }
}
