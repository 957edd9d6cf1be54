package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** One user's requests about one chat, as {@code useChat} sends them. Each goes once, to the node with the given URL. */
record ChatPage(String user, String chat) {

    /** The status of a request that got no response. */
    static final int NO_RESPONSE = 0;

    private static final JsonMapper JSON = JsonMapper.shared();

    /**
     * @param state null for a question
     * @param file the URL of its file, or null
     */
    record Message(String id, String text, StreamState state, String file) {

        static Message question(String id, Script script) {
            return new Message(id, script.question(), null, null);
        }

        static Message answer(String id, String text, StreamState state) {
            return new Message(id, text, state, null);
        }

        boolean isQuestion() {
            return state == null;
        }

        static Message of(JsonNode json) {
            JsonNode parts = json.required("parts");
            return new Message(
                    json.required("id").stringValue(),
                    parts.valueStream()
                            .map(part -> part.path("text").asString(""))
                            .collect(Collectors.joining()),
                    json.required("role").stringValue().equals("user")
                            ? null
                            : StreamState.valueOf(json.at("/metadata/state").stringValue()),
                    parts.findValuesAsString("url").stream().findFirst().orElse(null));
        }

        ObjectNode toJson() {
            ObjectNode json = JSON.createObjectNode().put("id", id).put("role", isQuestion() ? "user" : "assistant");
            ArrayNode parts = json.putArray("parts");
            parts.addObject().put("type", "text").put("text", text);
            if (file != null) {
                parts.addObject()
                        .put("type", "file")
                        .put("mediaType", "image/png")
                        .put("url", file);
            }
            return json;
        }
    }

    record Response(int status, String body) {

        List<Message> messages() {
            return array().map(Message::of).toList();
        }

        List<String> chats() {
            return array().map(entry -> entry.required("id").stringValue()).toList();
        }

        Stream<JsonNode> array() {
            if (status != 200) {
                throw new IllegalStateException("The response was " + this);
            }
            return JSON.readTree(body).valueStream();
        }
    }

    /** The response to a question, read as far as the caller asks. */
    static final class Reply {

        final int status;
        private final Iterator<String> lines;
        private final Runnable leave;
        private final StringBuilder body = new StringBuilder();
        private final StringBuilder text = new StringBuilder();
        private String id;
        private StreamState state = StreamState.OPEN;

        private Reply(int status, Stream<String> lines) {
            this.status = status;
            this.lines = lines.iterator();
            this.leave = lines::close;
        }

        /** Reads until the text is this long or the response is over. Gives the answer so far, or null. */
        Message read(int length) {
            try {
                while (text.length() < length && lines.hasNext()) {
                    take(lines.next());
                }
            } catch (UncheckedIOException e) {
                // Its node died, and the answer is left open.
            }
            return id == null ? null : Message.answer(id, text.toString(), state);
        }

        Message readAll() {
            return read(Integer.MAX_VALUE);
        }

        Response toTheEnd() {
            try {
                lines.forEachRemaining(this::take);
                return soFar();
            } catch (UncheckedIOException e) {
                return new Response(NO_RESPONSE, body.toString());
            }
        }

        Response soFar() {
            return new Response(status, body.toString());
        }

        private void take(String line) {
            body.append(line).append('\n');
            if (line.startsWith("data: {") && line.endsWith("}")) {
                JsonNode event = JSON.readTree(line.substring("data: ".length()));
                id = event.path("messageId").asString(id);
                if (event.path("type").asString().equals("reset-step")) {
                    text.setLength(0);
                }
                text.append(event.path("delta").asString(""));
                state = StreamState.valueOf(event.at("/messageMetadata/state").asString(state.name()));
            }
        }
    }

    ChatPage as(String other) {
        return new ChatPage(other, chat);
    }

    /** The last of the messages is new. */
    Reply ask(String node, List<Message> messages) throws InterruptedException {
        return post(node, messages, "submit-message", null);
    }

    /** The request has this JSON as its field {@code table}, before or after the others. */
    Reply askWithTable(String node, List<Message> messages, String table, boolean first) throws InterruptedException {
        ObjectNode usual = body(messages, "submit-message");
        ObjectNode extra = JSON.createObjectNode().putRawValue("table", new RawValue(table));
        return open("POST", node + "/api/chat", first ? extra.setAll(usual) : usual.setAll(extra));
    }

    /** The last of the messages has the id of an earlier question. */
    Reply edit(String node, List<Message> messages) throws InterruptedException {
        return post(
                node,
                messages,
                "submit-message",
                messages.get(messages.size() - 1).id());
    }

    /** The messages end with the question of that answer. */
    Reply regenerate(String node, List<Message> messages, String answerId) throws InterruptedException {
        return post(node, messages, "regenerate-message", answerId);
    }

    /** Posts one message with further fields, as the client module does, and leaves once it has the status. */
    int submit(String node, JsonNode message, Map<String, ?> fields) throws InterruptedException {
        ObjectNode body = JSON.valueToTree(fields);
        Reply reply = open("POST", node + "/api/chat", body.put("id", chat).set("message", message));
        reply.leave.run();
        return reply.status;
    }

    /** Approves or denies the one call of an answer, and gives the status. */
    int decide(String node, JsonNode answer, boolean approves) throws InterruptedException {
        ObjectNode reply = (ObjectNode) answer.findParent("approval").deepCopy();
        reply.put("state", "approval-responded").withObjectProperty("approval").put("approved", approves);
        ObjectNode message = (ObjectNode) answer.deepCopy();
        message.putArray("parts").add(reply);
        return submit(node, message, Map.of("messageId", answer.path("id")));
    }

    Response withdraw(String node, String questionId) throws InterruptedException {
        return send("DELETE", node + "/api/chat/" + chat + "/queue/" + questionId, null);
    }

    Response history(String node) throws InterruptedException {
        return beginHistory(node).toTheEnd();
    }

    Reply beginHistory(String node) throws InterruptedException {
        return open("GET", node + "/api/chat/" + chat + "/messages?limit=1000", null);
    }

    HttpRequest.Builder events(String node) {
        return request(node + "/api/chat/" + chat + "/events");
    }

    Response resume(String node) throws InterruptedException {
        return send("GET", node + "/api/chat/" + chat + "/stream", null);
    }

    Response stop(String node) throws InterruptedException {
        return send("POST", node + "/api/chat/" + chat + "/stop", null);
    }

    /** The title is the user's name. */
    Response rename(String node) throws InterruptedException {
        return send("PATCH", node + "/api/chat/" + chat, Map.of("title", user));
    }

    Response delete(String node) throws InterruptedException {
        return send("DELETE", node + "/api/chat/" + chat, null);
    }

    /** The user's latest chats. */
    Response list(String node) throws InterruptedException {
        return send("GET", node + "/api/chat", null);
    }

    /** The user's chats that were last active before this one. */
    Response listOlder(String node) throws InterruptedException {
        return send("GET", node + "/api/chat?before=" + chat, null);
    }

    Response upload(String node, String name, byte[] image) throws IOException, InterruptedException {
        HttpResponse<String> response = Clients.HTTP.send(
                request(node + "/api/chat/" + chat + "/files?filename=" + name)
                        .header("Content-Type", "image/png")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(image))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return new Response(response.statusCode(), response.body());
    }

    HttpResponse<byte[]> download(String url) throws IOException, InterruptedException {
        return Clients.HTTP.send(request(url).build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    private Reply post(String node, List<Message> messages, String trigger, String messageId)
            throws InterruptedException {
        ObjectNode body = body(messages, trigger);
        return open("POST", node + "/api/chat", messageId == null ? body : body.put("messageId", messageId));
    }

    private ObjectNode body(List<Message> messages, String trigger) {
        ObjectNode body = JSON.createObjectNode().put("id", chat).put("trigger", trigger);
        body.putArray("messages").addAll(messages.stream().map(Message::toJson).toList());
        return body;
    }

    private Response send(String method, String url, Object body) throws InterruptedException {
        return open(method, url, body).toTheEnd();
    }

    private Reply open(String method, String url, Object body) throws InterruptedException {
        try {
            HttpResponse<Stream<String>> response =
                    Clients.HTTP.send(request(method, url, body), HttpResponse.BodyHandlers.ofLines());
            return new Reply(response.statusCode(), response.body());
        } catch (HttpTimeoutException e) {
            throw new IllegalStateException(method + " " + url + " outlasted every deadline", e);
        } catch (IOException e) {
            return new Reply(NO_RESPONSE, Stream.empty());
        }
    }

    private HttpRequest.Builder request(String url) {
        return HttpRequest.newBuilder(URI.create(url)).timeout(Waits.PATIENCE).header(SignIn.HEADER, user);
    }

    private HttpRequest request(String method, String url, Object body) {
        return request(url)
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build();
    }
}
