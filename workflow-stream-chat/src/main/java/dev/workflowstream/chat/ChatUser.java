package dev.workflowstream.chat;

import dev.workflowstream.spi.InputRules;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Somebody who is signed in. Two users of the same name are different people if their realms differ.
 *
 * @param name the principal's name. {@link #of} and {@link #named} give a hash for one that has over 400 characters or a
 *     control character
 * @param realm who vouches for the name: the issuer of the user's token, or a tenant of the app's. Empty if there is none
 */
public record ChatUser(String name, String realm) {

    private static final int LONGEST = 400;
    private static final String HASHED = "\uFFFD";

    /** Where Spring Security keeps the issuer of a JWT, of an opaque or ID token, and of an OAuth 2 or SAML login. */
    private static final List<String> ISSUERS = List.of(
            "token.claims[iss]",
            "principal.attributes[iss]",
            "authorizedClientRegistrationId",
            "principal.relyingPartyRegistrationId",
            "relyingPartyRegistrationId");

    private static final String ANONYMOUS = "org.springframework.security.authentication.AnonymousAuthenticationToken";

    public ChatUser {
        Assert.isTrue(
                !name.isEmpty() && fits(name) && fits(realm),
                "A user's name has 1 to 400 characters, a realm up to 400, and neither has a control character");
    }

    /** A user whose principal has no issuer, as after a login with a password. */
    public static ChatUser named(String name) {
        return new ChatUser(usable(name), "");
    }

    /** The user of a principal, with its issuer as the realm. Empty for none, and for an anonymous token. */
    public static Optional<ChatUser> of(@Nullable Principal principal) {
        if (principal == null || isAnonymous(principal) || !StringUtils.hasLength(principal.getName())) {
            return Optional.empty();
        }
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(principal);
        String issuer = ISSUERS.stream()
                // Asking for a path that is not there costs an exception.
                .filter(path -> BeanUtils.getPropertyDescriptor(principal.getClass(), path.split("\\.", 2)[0]) != null)
                .filter(properties::isReadableProperty)
                .flatMap(path -> Stream.ofNullable(properties.getPropertyValue(path)))
                .findFirst()
                .map(Object::toString)
                .orElse("");
        return Optional.of(new ChatUser(usable(principal.getName()), usable(issuer)));
    }

    private static boolean isAnonymous(Principal principal) {
        return Stream.<Class<?>>iterate(principal.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> type.getName().equals(ANONYMOUS));
    }

    /** No name that is kept as it is can be another's hash. */
    private static String usable(String name) {
        return fits(name) && !name.startsWith(HASHED)
                ? name
                : HASHED + UUID.nameUUIDFromBytes(JsonMapper.shared().writeValueAsBytes(name));
    }

    private static boolean fits(String text) {
        return text.length() <= LONGEST && InputRules.isPrintable(text);
    }
}
