package dev.workflowstream.benchmarks.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.workflowstream.benchmarks.contenders.ChatServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;

/** A user who asks again as soon as an answer has ended, and checks every token. Only the crowd's thread may call. */
final class Client implements Connection.Listener {

    private static final int TURNS_IN_A_CHAT = 5;
    private static final int WORDS_IN_A_QUESTION = 20;

    private static final byte[] DATA = "data:".getBytes(US_ASCII);
    private static final byte[] EVENT = "event:".getBytes(US_ASCII);
    private static final byte[] DELTA = "data: {\"type\":\"text-delta\"".getBytes(US_ASCII);
    private static final byte[] FINISH = "data: {\"type\":\"finish\"".getBytes(US_ASCII);

    private final Crowd crowd;
    private final Route route;
    private final int number;
    private final int full;
    private final Connection asking;
    private final Connection following;

    private String chat = UUID.randomUUID().toString();
    private int turnsLeft;
    private int nextTokens;
    private Script script = new Script(0, 0, 0);
    private int tokens;
    private boolean isFollowing;
    private boolean isNamed;
    private boolean hasEnd;
    private boolean isWrong;
    private boolean leaves;

    Client(Crowd crowd, int number, int full) {
        this.full = full;
        this.crowd = crowd;
        this.number = number;
        route = crowd.setup.route();
        int nodes = crowd.ports.size();
        asking = new Connection(crowd.selector, crowd.ports.get(route == Route.PIPE ? 0 : number % nodes), this);
        following = new Connection(crowd.selector, crowd.ports.get(nodes - 1), this);
        // Its first chat and a long first answer are cut short, so that the clients' ends are spread over time.
        turnsLeft = 1 + number % TURNS_IN_A_CHAT;
        nextTokens = full * Script.NANOS_PER_TOKEN > Crowd.RAMP.toNanos() ? 1 + crowd.random.nextInt(full) : full;
    }

    void leave() {
        leaves = true;
    }

    void ask() {
        if (leaves) {
            asking.close();
            following.close();
            return;
        }
        script = Script.random(crowd.random, nextTokens);
        tokens = 0;
        isFollowing = isNamed = hasEnd = isWrong = false;
        crowd.asked();
        asking.send(route == Route.CHAT ? request("POST", "/api/chat", question()) : request("POST", path(), ""));
    }

    @Override
    public void line(byte[] line, int length) {
        if (route != Route.CHAT) {
            isNamed = length > 0 && (isNamed || startsWith(line, length, EVENT));
            if (!isNamed && startsWith(line, length, DATA)) {
                int quote = route == Route.PIPE ? 1 : 0;
                receive(line, DATA.length + (line[DATA.length] == ' ' ? 1 : 0) + quote, length - quote);
            }
        } else if (startsWith(line, length, DELTA)) {
            int from = length - 2;
            while (line[from - 1] != '"') { // The delta is the last field, and the text has no quotes.
                from--;
            }
            receive(line, from, length - 2);
        } else {
            hasEnd |= startsWith(line, length, FINISH);
        }
    }

    @Override
    public void ended(int status, int retryAfterSeconds) {
        if (status == 503 && retryAfterSeconds > 0 && !isFollowing) {
            crowd.refused(this, retryAfterSeconds);
        } else if (status == 200 && route == Route.PIPE && !isFollowing) {
            isFollowing = true;
            following.send(request("GET", path(), ""));
        } else if (status != 200 || isWrong || tokens < script.tokens() || (route == Route.CHAT && !hasEnd)) {
            crowd.failed(this, "Status %d, with %d right tokens of %d".formatted(status, tokens, script.tokens()));
        } else {
            crowd.answered();
            nextTokens = full;
            if (--turnsLeft == 0) {
                chat = UUID.randomUUID().toString();
                turnsLeft = TURNS_IN_A_CHAT;
            }
            ask();
        }
    }

    @Override
    public void failed(IOException error) {
        crowd.failed(this, error.toString());
    }

    private void receive(byte[] line, int from, int to) {
        int after = script.after(tokens, line, from, to);
        isWrong |= after < 0;
        for (long now = System.nanoTime(); tokens < after; tokens++) {
            crowd.arrived(now - script.due(tokens));
        }
    }

    private String question() {
        String text = Script.random(crowd.random, WORDS_IN_A_QUESTION).text(0, WORDS_IN_A_QUESTION);
        return "{\"id\":\"" + chat + "\",\"script\":\"" + script.format() + "\",\"message\":{\"id\":\""
                + Long.toHexString(crowd.random.nextLong())
                + "\",\"role\":\"user\",\"parts\":[{\"type\":\"text\",\"text\":\"" + text + "\"}]}}";
    }

    private String path() {
        return "/" + route.name().toLowerCase(Locale.ROOT) + "/" + script.format();
    }

    private String request(String method, String path, String body) {
        return method + " " + path + " HTTP/1.1\r\nHost: localhost\r\n" + ChatServer.USER + ": user" + number
                + "\r\nContent-Type: application/json\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private static boolean startsWith(byte[] line, int length, byte[] prefix) {
        return length > prefix.length && Arrays.equals(line, 0, prefix.length, prefix, 0, prefix.length);
    }
}
