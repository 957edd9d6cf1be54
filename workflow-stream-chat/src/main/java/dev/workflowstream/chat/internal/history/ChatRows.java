package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.spi.Tables;
import dev.workflowstream.spi.Tables.Rider;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The statements on the chat's tables. They block, and any thread may call. */
public final class ChatRows {

    public static final Tables.Scripts SCRIPTS =
            new Tables.Scripts("chat", "dev/workflowstream/chat/schema", 1, List.of("V1__chats.sql"));

    /** The verdict on a change that was made. */
    public static final String DONE = "";

    /** What an error names if it is about no single chat. */
    private static final String ALL = "chat:*";

    /** Each change holds a lock or two until its statement commits, and a server has only some thousands. */
    private static final int CHANGES_AT_ONCE = 50;

    /** The verbs that change nothing that a chat's watchers see. */
    private static final Set<String> UNSEEN = Set.of("renew", "file", "dropFile", "result");

    private final Tables tables;
    private final Runnable ready;

    private record Chat(StoredChat stored, Revision revision, boolean needsRenewal) {}

    /** {@code ready} returns once the tables may be used. */
    public ChatRows(Tables tables, Runnable ready) {
        this.tables = tables;
        this.ready = ready;
    }

    /** Begins a change for {@code ride}. */
    public static ObjectNode change(String verb, String chatId) {
        return StoredJson.object().put("verb", verb).put("chat", chatId);
    }

    static String interval(Duration duration) {
        return duration.toMillis() + " milliseconds";
    }

    static Rider rider(ObjectNode change) {
        return new Rider(change.toString());
    }

    /** Messages have their content while their weights add up to no more than the allowance. */
    Snapshot read(String chatId, Query query, long allowance, Runnable whenIdle) {
        String run = ChatNames.run(chatId);
        ready.run();
        List<Object> result = tables.read(
                run,
                "select * from {schema}.chat_read(?, ?, ?::text[], ?, ?, ?, ?, ?, ?::bigint)",
                (row, n) -> toRecord(chatId, row),
                chatId,
                query.ids().toArray(String[]::new),
                query.atFirstId(),
                query.place(),
                query.forwards(),
                query.limit(),
                allowance,
                query.changedAfter());
        StoredChat chat = null;
        Revision revision = Revision.NONE;
        Snapshot.Deletion deletion = null;
        Map<String, List<Snapshot.Head>> known = new HashMap<>();
        List<Snapshot.Open> open = new ArrayList<>();
        List<Snapshot.Row> rows = new ArrayList<>();
        for (Object each : result) {
            if (each instanceof Snapshot.Row row) {
                rows.add(row);
            } else if (each instanceof Snapshot.Head head) {
                known.computeIfAbsent(head.id(), id -> new ArrayList<>()).add(head);
            } else if (each instanceof Snapshot.Open answer) {
                open.add(answer);
            } else if (each instanceof Chat found) {
                chat = found.stored;
                revision = found.revision;
                if (found.needsRenewal) {
                    whenIdle.run();
                }
            } else {
                deletion = (Snapshot.Deletion) each;
            }
        }
        return new Snapshot(chatId, query, chat, revision, deletion, known, open, rows);
    }

    boolean joinsTransaction() {
        return tables.joinsTransaction();
    }

    /** Makes one change, and returns its verdict. */
    public String write(ObjectNode change) {
        return write(List.of(change)).get(0);
    }

    /** Makes changes in few commits, and gives each verdict to the consumer. */
    public void writeAll(List<ObjectNode> changes, BiConsumer<ObjectNode, String> verdicts) {
        // In one order, so that two callers cannot wait for each other's locks.
        Map<Integer, List<ObjectNode>> byShard = changes.stream()
                .sorted(Comparator.comparing(ChatRows::runOf))
                .collect(groupingBy(change -> tables.shardOf(runOf(change))));
        for (List<ObjectNode> shard : byShard.values()) {
            for (int from = 0; from < shard.size(); from += CHANGES_AT_ONCE) {
                List<ObjectNode> some = shard.subList(from, Math.min(shard.size(), from + CHANGES_AT_ONCE));
                List<String> results = write(some);
                IntStream.range(0, some.size()).forEach(i -> verdicts.accept(some.get(i), results.get(i)));
            }
        }
    }

    /** Creates a stream in the commit that makes a change. Empty, with neither done, if the change is refused. */
    Optional<StreamProducer> produce(String stream, StreamOptions options, ObjectNode change) {
        ready.run();
        try {
            return Optional.of(tables.produce(stream, options, rider(change)));
        } catch (StreamNotFoundException refused) {
            return Optional.empty();
        }
    }

    /** A plain statement on the rows of one chat. Its first parameter is for the shard, and its second for the id. */
    <T> List<T> inChat(String chatId, String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        ready.run();
        return tables.read(
                ChatNames.run(chatId),
                sql,
                mapper,
                Stream.concat(Stream.of(chatId), Stream.of(parameters)).toArray());
    }

    /** The revisions of some chats of one shard, by id. A chat that does not exist is left out. */
    public Map<String, Long> revisions(List<String> chatIds) {
        ready.run();
        return tables
                .read(
                        ChatNames.run(chatIds.get(0)),
                        "select id, revision from {schema}.stored_chat where shard = ? and id = any (?::text[])",
                        (row, n) -> Map.entry(row.getString(1), row.getLong(2)),
                        (Object) chatIds.toArray(String[]::new))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** A plain statement on the rows of any chat. */
    public <T> List<T> everywhere(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        ready.run();
        return tables.everywhere(ALL, sql, mapper, parameters);
    }

    private static StoredChat toChat(String chatId, JsonNode json, @Nullable String metadata) {
        String owner = StoredJson.optional(json, "owner");
        return new StoredChat(
                chatId,
                json.required("key").longValue(),
                json.required("version").longValue(),
                owner == null ? null : new Owner(owner, StoredJson.optional(json, "realm")),
                StoredJson.optional(json, "title"),
                metadata,
                requireNonNull(StoredJson.time(json, "updatedAt")));
    }

    private List<String> write(List<ObjectNode> changes) {
        ready.run();
        try {
            return tables.write(
                    runOf(changes.get(0)),
                    "select * from {schema}.chat_write(?, ?::text::jsonb)",
                    (row, n) -> requireNonNullElse(row.getString(1), DONE),
                    StoredJson.object().arrayNode().addAll(changes).toString());
        } finally { // A write that has failed may have been made.
            changes.stream()
                    .filter(change -> !UNSEEN.contains(StoredJson.string(change, "verb")))
                    .forEach(change -> tables.announce(runOf(change)));
        }
    }

    private static String runOf(ObjectNode change) {
        return ChatNames.run(StoredJson.string(change, "chat"));
    }

    private static Object toRecord(String chatId, ResultSet row) throws SQLException {
        String kind = row.getString("kind");
        if (kind.equals("message")) {
            return Snapshot.Row.of(row);
        } else if (kind.equals("open")) {
            return new Snapshot.Open(row.getLong("seq"), row.getString("id"), row.getString("stream"));
        } else if (kind.equals("known")) {
            return Snapshot.Head.of(row);
        }
        JsonNode json = StoredJson.parse(row.getString("chat_json"));
        return kind.equals("chat")
                ? new Chat(
                        toChat(chatId, json, row.getString("metadata")),
                        new Revision(
                                json.required("revision").longValue(),
                                json.required("reshaped").longValue(),
                                json.required("era").longValue()),
                        json.required("needsRenewal").booleanValue())
                : new Snapshot.Deletion(
                        json.required("key").longValue(),
                        json.path("hadQuestion").booleanValue(false));
    }
}
