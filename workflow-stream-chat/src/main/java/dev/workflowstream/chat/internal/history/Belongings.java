package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.ChatUser;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds what a user has, in every shard. It blocks, and any thread may call. */
record Belongings(ChatRows rows) {

    private static final String CHATS_IN_REALM = """
            (select id, key, version, owner, realm, title, metadata::text, updated_at from {schema}.stored_chat
             where owner = ? and coalesce(realm, chr(1)) = ? and updated_at < ?
             order by updated_at desc fetch first ? rows with ties)""";

    /** The next page begins before the last chat's time, so a page has all chats of that time. */
    private static final String CHATS = """
            select * from (
                select *, sum(octet_length(metadata)) over (
                    order by updated_at desc groups between unbounded preceding and 1 preceding) as earlier
                from (%1$s union all %1$s) in_both) counted
            where coalesce(earlier, 0) < ? order by updated_at desc fetch first ? rows with ties""".formatted(CHATS_IN_REALM);

    /** The index has this for a chat whose owner is known only by name. */
    private static final String ANY_REALM = "\u0001";

    private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");

    /** A message that a user wrote or asked for in a chat that is not the user's. */
    record GuestMessage(String chatId, String id, long seq, boolean isOpen) {}

    record File(String chatId, String id, boolean isUsed) {}

    /** Last active first. It ends early once their metadata has so many bytes. */
    List<StoredChat> chats(ChatUser user, @Nullable Instant before, int limit, long allowance) {
        Instant bound = before == null || before.isAfter(END_OF_TIME)
                ? END_OF_TIME
                : Collections.max(List.of(before, Instant.EPOCH));
        OffsetDateTime time = bound.atOffset(ZoneOffset.UTC);
        return rows.everywhere(
                CHATS,
                (row, n) -> new StoredChat(
                        row.getString(1),
                        row.getLong(2),
                        row.getLong(3),
                        new Owner(row.getString(4), row.getString(5)),
                        row.getString(6),
                        row.getString(7),
                        row.getObject(8, OffsetDateTime.class).toInstant()),
                user.name(),
                user.realm(),
                time,
                limit,
                user.name(),
                ANY_REALM,
                time,
                limit,
                allowance,
                limit);
    }

    /** All at one moment, since a chat that is used meanwhile would move past a reader of pages. */
    List<String> chatIds(ChatUser user) {
        return rows.everywhere(
                "select id from {schema}.stored_chat where owner = ? and coalesce(realm, chr(1)) in (?, ?) order by key",
                (row, n) -> row.getString(1),
                user.name(),
                user.realm(),
                ANY_REALM);
    }

    List<GuestMessage> guestMessages(ChatUser user) {
        return rows.everywhere(
                """
                select chat_id, id, seq, state = 'OPEN' from {schema}.stored_message
                where is_guest and user_name = ? and (user_realm = ? or user_realm is null) order by seq""",
                (row, n) -> new GuestMessage(row.getString(1), row.getString(2), row.getLong(3), row.getBoolean(4)),
                user.name(),
                user.realm());
    }

    /** Those that the user has sent. */
    List<File> files(ChatUser user) {
        return rows.everywhere(
                "select chat_id, id, unused_since is null from {schema}.stored_file where user_name = ? and user_realm = ?",
                (row, n) -> new File(row.getString(1), row.getString(2), row.getBoolean(3)),
                user.name(),
                user.realm());
    }
}
