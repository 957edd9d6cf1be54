package dev.workflowstream.chat.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Signal;
import tools.jackson.databind.json.JsonMapper;

/** What an agent emits, for the test's thread to take. The usage is kept apart, as in a message. */
final class Shown {

    private final BlockingQueue<Signal<? extends Part>> signals = new LinkedBlockingQueue<>();
    final List<Part.Usage> usage = new CopyOnWriteArrayList<>();
    private final Disposable subscription;

    Shown(ChatAgent agent, ChatMessage... history) {
        this(agent, new Turn("chat", null, List.of(history), JsonMapper.shared().createObjectNode()));
    }

    Shown(ChatAgent agent, Turn turn) {
        subscription = Flux.from(agent.answer(turn))
                .filter(part -> !(part instanceof Part.Usage call && usage.add(call)))
                .materialize()
                .subscribe(signals::add);
    }

    Part next() throws InterruptedException {
        Signal<? extends Part> signal = take();
        assertThat(signal).matches(Signal::isOnNext);
        return signal.get();
    }

    /** The parts up to the end, which must be a completion. */
    List<Part> rest() throws InterruptedException {
        List<Part> parts = new ArrayList<>();
        Signal<? extends Part> signal = take();
        for (; signal.isOnNext(); signal = take()) {
            parts.add(signal.get());
        }
        if (signal.isOnError()) {
            throw new AssertionError("Failed after " + parts, signal.getThrowable());
        }
        return parts;
    }

    /** The failure, which must come next. */
    Throwable failure() throws InterruptedException {
        Signal<? extends Part> signal = take();
        assertThat(signal).matches(Signal::isOnError);
        return signal.getThrowable();
    }

    void stop() {
        subscription.dispose();
    }

    private Signal<? extends Part> take() throws InterruptedException {
        Signal<? extends Part> signal = signals.poll(30, TimeUnit.SECONDS);
        assertThat(signal).as("the agent's next signal").isNotNull();
        return signal;
    }
}
