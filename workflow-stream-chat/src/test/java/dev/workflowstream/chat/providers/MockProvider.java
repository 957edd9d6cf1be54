package dev.workflowstream.chat.providers;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A provider's server on loopback. A request that keeps the provider's rules and fits the context gets the next scripted
 * reply. It is a bare socket, so that it can cut a connection and see the client close one.
 */
public final class MockProvider implements AutoCloseable {

    /** The largest request body that the model takes. */
    public static final int CONTEXT_BYTES = 100_000;

    private final Wire wire;
    private final ServerSocket server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final List<Call> calls = new CopyOnWriteArrayList<>();
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private volatile Reply standing;

    public MockProvider(Wire wire) {
        this.wire = wire;
        try {
            server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(quietly(() -> {
            while (!server.isClosed()) {
                Socket socket = server.accept();
                connections.add(socket);
                threads.execute(quietly(() -> serve(socket)));
            }
        }));
    }

    public String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    /** Adds a reply for each of the next requests. */
    public void script(Reply... replies) {
        script.addAll(List.of(replies));
    }

    /** Sets the reply for every request after the script. */
    public void always(Reply reply) {
        standing = reply;
    }

    /** All so far, also those that were refused. */
    public List<Call> calls() {
        return List.copyOf(calls);
    }

    public Call lastCall() {
        return calls.get(calls.size() - 1);
    }

    public ModelRequest lastRequest() {
        return lastCall().request;
    }

    /** About each request that broke a rule, could not be read or had no reply. */
    public List<String> complaints() {
        return List.copyOf(complaints);
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
        for (Socket socket : connections) {
            socket.close();
        }
    }

    private void serve(Socket socket) throws IOException {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            String path = readLine(in).split(" ", 3)[1];
            byte[] body = readBody(in);
            Call call = new Call(wire, wire.read(JsonMapper.shared().readTree(body)), socket);
            calls.add(call);
            Future<?> response = threads.submit(quietly(() -> respond(call, path, body.length)));
            try {
                in.transferTo(OutputStream.nullOutputStream());
            } finally {
                call.closed();
                response.cancel(true);
            }
        }
    }

    private void respond(Call call, String path, int size) throws IOException, InterruptedException {
        try {
            Wire.require(wire.serves(path), "No such path: " + path);
            wire.check(call.request);
            if (size > CONTEXT_BYTES) {
                call.refuse(400, "", wire.tooLong(size, CONTEXT_BYTES));
            } else {
                Reply reply = script.isEmpty() ? standing : script.remove();
                Wire.require(reply != null, "No reply is scripted");
                reply.play(call);
            }
        } catch (Wire.Rejection rejection) {
            complaints.add(rejection.getMessage() + " in " + call.request.lines());
            call.refuse(400, "", wire.error(400, rejection.getMessage()));
        }
    }

    private interface Task {

        void run() throws IOException, InterruptedException;
    }

    private Runnable quietly(Task task) {
        return () -> {
            try {
                task.run();
            } catch (IOException | InterruptedException | RejectedExecutionException closed) {
                // The connection or the server has closed, which ends any task.
            } catch (RuntimeException e) {
                complaints.add(e.toString());
            }
        };
    }

    private static byte[] readBody(InputStream in) throws IOException {
        int length = -1;
        for (String header = readLine(in); !header.isEmpty(); header = readLine(in)) {
            String[] field = header.split(": ", 2);
            if (field[0].equalsIgnoreCase("Content-Length")) {
                length = Integer.parseInt(field[1]);
            }
        }
        return in.readNBytes(length);
    }

    private static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The request ended at " + line);
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
