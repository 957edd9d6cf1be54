package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.ChatUser;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Whom a chat belongs to.
 *
 * @param realm null for a chat of 0.2.0, which stored none. Any user of that name then counts, until one of them asks
 */
public record Owner(String name, @Nullable String realm) {

    public static @Nullable Owner of(@Nullable ChatUser user) {
        return user == null ? null : new Owner(user.name(), user.realm());
    }

    public static @Nullable Owner named(@Nullable String name) {
        return StringUtils.hasLength(name) ? new Owner(ChatUser.named(name).name(), null) : null;
    }

    public boolean is(@Nullable ChatUser user) {
        return user != null && name.equals(user.name()) && (realm == null || realm.equals(user.realm()));
    }
}
