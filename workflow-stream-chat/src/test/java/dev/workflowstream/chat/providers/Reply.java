package dev.workflowstream.chat.providers;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** What a mock answers to one request, in any provider's format. Unless it is ended otherwise, it finishes as usual. */
public final class Reply {

    private interface Step {

        void play(Call call) throws IOException, InterruptedException;
    }

    private final List<Step> steps = new ArrayList<>();
    private Step end = call -> call.end(call.encoder.finish(call.encoder.usualReason()));

    private Reply() {}

    public static Reply reply() {
        return new Reply();
    }

    public static Reply saying(String text) {
        return reply().say(text);
    }

    public static Reply calling(String name, String input) {
        return reply().call(name, input);
    }

    public static Reply status(int status) {
        return refusal(status, "");
    }

    public static Reply status(int status, Duration retryAfter) {
        return refusal(status, "Retry-After: " + retryAfter.toSeconds() + "\r\n");
    }

    private static Reply refusal(int status, String headers) {
        return reply().endWith(call -> call.refuse(status, headers, call.wire.error(status, "Scripted failure")));
    }

    public Reply say(String text) {
        return thinkAndSay("", text);
    }

    public Reply think(String thought) {
        return thinkAndSay(thought, "");
    }

    /** In one event, where the format allows it. */
    public Reply thinkAndSay(String thought, String text) {
        return send(encoder -> encoder.say(thought, text));
    }

    /** Only Anthropic sends anything for it. */
    public Reply thinkRedacted() {
        return send(Wire.Encoder::redactedThought);
    }

    /** The input comes in two pieces, where the format allows it. */
    public Reply call(String name, String input) {
        return openCall(name).wholeInput(input);
    }

    /** An empty id is left out. */
    public Reply callWithId(String id, String name, String input) {
        return send(encoder -> encoder.openCall(id, name)).wholeInput(input);
    }

    public Reply openCall(String name) {
        return then(call -> call.send(call.encoder.openCall(call.wire.newCallId(), name)));
    }

    public Reply input(String piece) {
        return send(encoder -> encoder.input(piece));
    }

    public Reply closeCall() {
        return send(Wire.Encoder::closeCall);
    }

    /** An event in the provider's own format. */
    public Reply raw(String event) {
        return send(encoder -> event);
    }

    public Reply usage(int inputTokens, int outputTokens) {
        return then(call -> {
            call.encoder.inputTokens = inputTokens;
            call.encoder.outputTokens = outputTokens;
        });
    }

    /** Tells the test that the reply has come this far. */
    public Reply open(CountDownLatch latch) {
        return then(call -> latch.countDown());
    }

    public Reply hold(CountDownLatch until) {
        return then(call -> until.await());
    }

    /** Says nothing more, for as long as the client waits. */
    public Reply fallSilent() {
        return hold(new CountDownLatch(1));
    }

    /** Sends a token every 50 ms until the latch opens. */
    public Reply keepSaying(String token, CountDownLatch until) {
        return then(call -> {
            do {
                call.send(call.encoder.say("", token));
            } while (!until.await(50, TimeUnit.MILLISECONDS));
        });
    }

    public Reply finish(String reason) {
        return endWith(call -> call.end(call.encoder.finish(reason)));
    }

    /** Ends as the provider does when it will not answer the question at all. */
    public Reply decline() {
        return endWith(call -> call.end(call.encoder.decline()));
    }

    /** Ends the body properly but with no finish reason, as a proxy may when its upstream is gone. */
    public Reply endEarly() {
        return endWith(call -> call.end(""));
    }

    public Reply endWithErrorEvent() {
        return endWith(call -> call.end(call.encoder.error()));
    }

    /** Closes the connection in the middle of the body. */
    public Reply cut() {
        return endWith(Call::cut);
    }

    void play(Call call) throws IOException, InterruptedException {
        for (Step step : steps) {
            step.play(call);
        }
        end.play(call);
    }

    private Reply wholeInput(String input) {
        int half = input.length() / 2;
        return input(input.substring(0, half)).input(input.substring(half)).closeCall();
    }

    private Reply send(Function<Wire.Encoder, String> event) {
        return then(call -> call.send(event.apply(call.encoder)));
    }

    private Reply then(Step step) {
        steps.add(step);
        return this;
    }

    private Reply endWith(Step step) {
        end = step;
        return this;
    }
}
