package dev.workflowstream.internal.storage;

import java.lang.reflect.Method;
import net.jpountz.lz4.LZ4Factory;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Chooses between the native LZ4 and the one in Java. Each reads what the other wrote. The library's own choice is
 * never native in a Boot jar, and on a plain class path it makes JDK 24 and later print a warning.
 */
final class Lz4 {

    private Lz4() {}

    static LZ4Factory fastest() {
        if (mayLoadNativeCode()) {
            try {
                return LZ4Factory.nativeInstance();
            } catch (LinkageError | AssertionError | UnsupportedOperationException e) {
                // Another platform, or a temporary directory that is read-only or mounted noexec.
                LoggerFactory.getLogger(Lz4.class)
                        .info(
                                "Using LZ4 in Java, since the native one did not load: {}",
                                NestedExceptionUtils.getMostSpecificCause(e).toString());
            }
        }
        return LZ4Factory.safeInstance();
    }

    /** From JDK 24 on the app has to allow it, with {@code Enable-Native-Access} or the flag of that name. */
    private static boolean mayLoadNativeCode() {
        if (Runtime.version().feature() < 24) {
            return true;
        }
        Method enabled = ClassUtils.getMethod(Module.class, "isNativeAccessEnabled");
        return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(enabled, LZ4Factory.class.getModule()));
    }
}
