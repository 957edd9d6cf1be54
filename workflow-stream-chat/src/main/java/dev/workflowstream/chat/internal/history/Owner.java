package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.spi.InputRules;
import org.jspecify.annotations.Nullable;

/**
 * Whom a chat belongs to.
 *
 * @param realm null if only the name is known. Any user of that name then counts, until one of them asks a question
 */
public record Owner(String name, @Nullable String realm) {

    public static @Nullable Owner of(@Nullable ChatUser user) {
        return user == null ? null : new Owner(user.name(), user.realm());
    }

    /** A name that no user can have belongs to nobody, and is changed so that a column can hold it. */
    public static @Nullable Owner named(@Nullable String name) {
        return name == null
                ? null
                : new Owner(
                        InputRules.isPrintable(name) && name.length() <= 400 ? name : "\t" + StoredJson.line(name, 400),
                        null);
    }

    public boolean is(@Nullable ChatUser user) {
        return user != null && name.equals(user.name()) && (realm == null || realm.equals(user.realm()));
    }
}
