package dev.workflowstream.chat.internal.history;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.spi.InputRules;
import java.util.UUID;
import java.util.regex.Pattern;

/** Where a chat's streams are. Ids come from clients, so each chat is a run under a prefix that it cannot leave. */
public final class ChatNames {

    private static final String PREFIX = "chat:";
    private static final int MAX_ID_LENGTH = 128;
    private static final Pattern ANSWER = Pattern.compile(PREFIX + "[^/]+/answers/[-0-9a-f]{36}");

    private ChatNames() {}

    /** Whether a chat or a message may have this id. */
    public static boolean isId(String id) {
        return !id.isEmpty() && id.length() <= MAX_ID_LENGTH && InputRules.isPrintable(id);
    }

    public static String run(String chatId) {
        if (!isId(chatId) || chatId.contains("/")) {
            throw new InvalidStreamInputException(
                    PREFIX + chatId,
                    "a chat's id has 1 to " + MAX_ID_LENGTH + " characters, with no '/' and no control character");
        }
        return PREFIX + chatId;
    }

    /** Whether a stream or a run with this name would be a chat's. */
    public static boolean isOfAChat(String name) {
        return name.startsWith(PREFIX);
    }

    /** A name that no other stream has. */
    public static String newAnswer(String chatId) {
        return run(chatId) + "/answers/" + UUID.randomUUID();
    }

    static String file(String chatId, String fileId) {
        return run(chatId) + "/files/" + fileId;
    }

    /** Whether {@link #newAnswer} named a stream. */
    public static boolean isAnswer(String stream) {
        return ANSWER.matcher(stream).matches();
    }

    /** The chat that a stream is in. */
    public static String chatOf(String stream) {
        return stream.substring(PREFIX.length(), stream.indexOf('/'));
    }
}
