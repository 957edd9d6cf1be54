package dev.workflowstream.benchmarks.scenarios;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.ObjIntConsumer;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Many HTTP clients on one server. The chunks come from another node. */
public record Crowds(Lab lab) {

    private static final String HEAP = "512m";
    private static final int LIMIT_MILLIS = 500;
    private static final String QUERIES = """
        select sum(calls) from pg_stat_statements join pg_database d on d.oid = dbid
        where datname = current_database()""";

    /** A server for 10,000 followers. */
    public record Stack(String name, String property, String heap) {
        public static final Stack NETTY = new Stack("Netty", Server.WEBFLUX, HEAP);

        /** It keeps about 90 KB for each open request, and no setting shrinks 40 KB of that. */
        public static final Stack TOMCAT = new Stack("Tomcat", Server.MVC, "1536m");
    }

    private record Outcome(double p99, double queriesPerAppend) {}

    public void oneStream() throws Exception {
        int followers = lab.options.scaled(10_000);
        Outcome crowd = follow(Stack.NETTY, followers, 1);
        report(Stack.NETTY, followers, "one stream", crowd);
        lab.compare(
                        "Queries per append with %,d followers".formatted(followers),
                        Unit.lower("queries"),
                        crowd::queriesPerAppend)
                .against("1 follower", 1 / 1.2, () -> follow(Stack.NETTY, 1, 1).queriesPerAppend)
                .runOnce();
    }

    public void manyStreams(Stack stack) throws Exception {
        int followers = lab.options.scaled(10_000);
        Outcome outcome = follow(stack, followers, followers / 10);
        report(stack, followers, "%,d streams".formatted(followers / 10), outcome);
    }

    private void report(Stack stack, int followers, String streams, Outcome outcome) {
        String work =
                "%,d SSE followers on %s, %s, `-Xmx%s`, p99".formatted(followers, streams, stack.name, stack.heap);
        lab.report.atMost(work, Unit.MILLIS, outcome.p99, LIMIT_MILLIS);
    }

    /** One chunk for each stream in each second. */
    private Outcome follow(Stack stack, int followers, int count) throws Exception {
        try (Stage stage = lab.stage("pg_stat_statements.track = top")) {
            stage.jdbc.execute("create extension pg_stat_statements");
            Ours writer = stage.node();
            Server server = new Server(stage, stack.heap, stack.property);
            List<String> streams = Writing.names(Writing.newRun(), count);
            streams.forEach(stream -> writer.writer.create(stream, StreamOptions.json()));
            int warmUp = lab.options.seconds(followers == 1 ? 2 : 4);
            int timed = lab.options.seconds(6);
            Arrivals arrivals = new Arrivals(count, 100, warmUp, timed);
            server.process.onExit(arrivals::fail);
            for (int i = 0; i < followers; i++) {
                Disposable follower = subscribe(server, streams.get(i % count), arrivals, i % count);
                stage.own(follower::dispose);
                if (i % 100 == 99) {
                    Thread.sleep(50); // A crowd gathers; the storm has its own scenario.
                }
            }
            ObjIntConsumer<byte[]> send = writer.sender(streams, arrivals);
            arrivals.prime(send);
            Timing.progress("%,d following".formatted(followers));
            long before = stage.number(QUERIES);
            arrivals.run(count, send);
            Timing.progress("All delivered");
            double queries = (double) (stage.number(QUERIES) - before);
            return new Outcome(arrivals.millis(99), queries / count / (warmUp + timed));
        }
    }

    private static Disposable subscribe(Server server, String stream, Arrivals arrivals, int number) {
        return EventSource.follow(server.port, "/streams/" + stream, arrivals.follower(number))
                .subscribe(null, arrivals::fail);
    }

    /** Clients that ask for L and then read nothing. */
    public void stalled() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m);
        int clients = lab.options.scaled(1_000);
        String request = "GET /streams/" + history.stream(history.l) + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
        List<Socket> sockets = new ArrayList<>();
        try {
            healthy("%,d clients stop reading L".formatted(clients), server -> {
                for (int i = 0; i < clients; i++) {
                    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port);
                    sockets.add(socket);
                    socket.getOutputStream().write(request.getBytes(US_ASCII));
                }
                for (Socket socket : sockets) {
                    String status = new String(socket.getInputStream().readNBytes(12), US_ASCII);
                    Assert.state(status.equals("HTTP/1.1 200"), status);
                }
            });
        } finally {
            sockets.forEach(ThrowingConsumer.of(Socket::close));
        }
    }

    /** Clients that all resume M at the same moment, and read it to its end. */
    public void storm() throws Exception {
        History history = lab.history();
        Shape shape = history.m;
        history.loadCompacted(shape);
        int clients = lab.options.scaled(2_000);
        int start = Reads.behind(shape);
        String path = "/streams/" + history.stream(shape) + "?startIndex=" + start;
        String work = "%,d clients reconnect at once, 1,900 behind on M".formatted(clients);
        double millis = healthy(
                work,
                server -> Flux.range(0, clients)
                        .map(client -> Check.part(shape, start, shape.count() - start))
                        .flatMap(
                                check -> EventSource.follow(server.port, path, check)
                                        .doOnSuccess(end -> check.verify()),
                                clients)
                        .blockLast(Timing.PATIENCE));
        lab.report.finished(work + ": until all have caught up", Unit.lower("s"), millis / 1000);
    }

    /** Reports how a follower of a live stream fares during a disturbance, and returns how long that took. */
    private double healthy(String work, ThrowingConsumer<Server> disturbance) throws Exception {
        History history = lab.history();
        try (Ours writer = history.stage.node();
                Server server = new Server(history.stage, HEAP, Server.MVC)) {
            EventSource.follow(server.port, "/streams/" + history.stream(history.m), chunk -> {})
                    .block(Timing.PATIENCE);
            String stream = Writing.newStream();
            writer.writer.create(stream, StreamOptions.json());
            Arrivals arrivals = new Arrivals(1, 100, 0, 50 * lab.options.seconds(10));
            server.process.onExit(arrivals::fail);
            Disposable follower = subscribe(server, stream, arrivals, 0);
            ObjIntConsumer<byte[]> send = writer.sender(List.of(stream), arrivals);
            arrivals.prime(send);
            Future<Double> disturbed = Timing.THREADS.submit(() -> Timing.millis(() -> disturbance.accept(server)));
            arrivals.run(50, send);
            double millis = Timing.await(disturbed);
            follower.dispose();
            lab.report.atMost(work + ": p99 of a live follower", Unit.MILLIS, arrivals.millis(99), LIMIT_MILLIS);
            return millis;
        }
    }
}
