package dev.workflowstream.chat.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.StoredFile;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.node.ObjectNode;

/** A chat's files as a page sends and sees them. The server fetches no URL: a file comes in the request, or is the chat's. */
record PageFiles(Chat chat, ChatFiles stored, String contextPath) {

    private static final Pattern OWN_URL = Pattern.compile("/files/([^/?#]{1,100})(?:[?#][^/]*)?$");
    private static final int LONGEST_URL = 4096;
    private static final int LONGEST_TYPE = 255;

    String chatId() {
        return stored.chatId();
    }

    String url(Part.File file) {
        return contextPath + chat.basePath() + "/chat/" + UriUtils.encode(chatId(), UTF_8) + "/files/"
                + StoredFile.of(file).id();
    }

    /** A file as the AI SDK has it, both as a part and as an event. */
    ObjectNode toJson(Part.File file) {
        ObjectNode json = Json.typed("file").put("mediaType", file.mediaType()).put("url", url(file));
        return file.name() == null ? json : json.put("filename", file.name());
    }

    /** A file of the chat is only referred to, and has yet to be looked up. */
    Part.File fromUrl(String url, @Nullable String type, @Nullable String name) {
        if (!StringUtils.startsWithIgnoreCase(url, "data:")) {
            Matcher own = OWN_URL.matcher(url);
            return (url.length() <= LONGEST_URL && own.find()
                            ? stored.reference(own.group(1))
                            : Optional.<StoredFile>empty())
                    .map(content -> new Part.File(MediaType.APPLICATION_OCTET_STREAM_VALUE, name, content))
                    .orElseThrow(() -> Refusal.malformed(
                            "A file's url must be a data: URL, or one that an upload to this chat has returned."));
        }
        int comma = url.indexOf(',');
        if (comma < 0) {
            throw Refusal.malformed("A file's data: URL has no comma.");
        }
        String header = url.substring("data:".length(), comma).strip();
        boolean base64 = StringUtils.endsWithIgnoreCase(header, "base64");
        String ownType = base64 ? header.substring(0, Math.max(0, header.lastIndexOf(';'))) : header;
        String mediaType = allowedType(name, type, ownType);
        String data = url.substring(comma + 1);
        return inline(
                mediaType,
                name,
                () -> base64
                        ? decodeBase64(percentDecoded(data))
                        : percentDecoded(data).getBytes(ISO_8859_1));
    }

    Part.File fromBase64(String data, @Nullable String type, @Nullable String name) {
        return inline(allowedType(name, type), name, () -> decodeBase64(data));
    }

    /** The first of these types that says anything, or else the name's. Throws unless the app takes such files. */
    String allowedType(@Nullable String name, @Nullable String... stated) {
        MediaType type = Stream.of(stated)
                .filter(StringUtils::hasText)
                .map(PageFiles::parse)
                .filter(each -> each.isConcrete() && !each.equalsTypeAndSubtype(MediaType.APPLICATION_OCTET_STREAM))
                .findFirst()
                .or(() -> MediaTypeFactory.getMediaType(name))
                .orElse(MediaType.APPLICATION_OCTET_STREAM);
        MediaType essence = new MediaType(type.getType(), type.getSubtype());
        if (chat.fileTypes().stream().noneMatch(allowed -> allowed.includes(essence))) {
            throw new Refusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                    "A file of type " + essence + " cannot be sent. The types are " + chat.fileTypes() + ".");
        }
        return (type.getCharset() == null ? essence : new MediaType(essence, type.getCharset())).toString();
    }

    String tooLarge() {
        return "The file is over " + chat.maxFileSize().toBytes() + " bytes.";
    }

    private Part.File inline(String mediaType, @Nullable String name, Supplier<byte[]> decoding) {
        byte[] bytes;
        try {
            bytes = decoding.get();
        } catch (IllegalArgumentException e) {
            throw Refusal.malformed(
                    "A file's data cannot be decoded: " + StringUtils.truncate(String.valueOf(e.getMessage())));
        }
        if (bytes.length > chat.maxFileSize().toBytes()) {
            throw Refusal.tooLarge(tooLarge());
        }
        return Part.File.of(mediaType, name, bytes);
    }

    private static MediaType parse(@Nullable String type) {
        try {
            Assert.isTrue(requireNonNull(type).length() <= LONGEST_TYPE, "It is too long");
            return MediaType.parseMediaType(type.strip());
        } catch (IllegalArgumentException e) {
            throw new Refusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                    "A file's media type cannot be read: " + StringUtils.truncate(String.valueOf(type)));
        }
    }

    /** A character for each byte. */
    private static String percentDecoded(String data) {
        return UriUtils.decode(new String(data.getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
    }

    private static byte[] decodeBase64(String data) {
        return Base64.getDecoder()
                .decode(StringUtils.trimAllWhitespace(data).replace('-', '+').replace('_', '/'));
    }
}
