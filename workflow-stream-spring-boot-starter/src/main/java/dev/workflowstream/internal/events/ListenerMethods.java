package dev.workflowstream.internal.events;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.events.StreamEndedListener;
import dev.workflowstream.spi.InputRules;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Subscribes the beans' {@link StreamEndedListener} methods. It is made before the writer and looks at the beans'
 * definitions, so a stream that ends while beans are still being made has its events. Only the starting thread calls.
 */
public final class ListenerMethods implements SmartInitializingSingleton {

    private static final int LONGEST_GROUP = 512;

    private final EventGroups groups;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<Class<?>, Map<Method, StreamEndedListener>> methods = new HashMap<>();
    private final Set<String> subscribed = new HashSet<>();

    public ListenerMethods(EventGroups groups, ConfigurableListableBeanFactory beans, Environment environment) {
        this.groups = groups;
        this.beans = beans;
        this.environment = environment;
        subscribeAll();
    }

    /** Again, for the beans whose definitions did not tell their classes. */
    @Override
    public void afterSingletonsInstantiated() {
        subscribeAll();
    }

    private void subscribeAll() {
        for (String bean : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = typeOf(bean);
            if (type != null && !type.getName().startsWith("org.springframework.")) {
                methods.computeIfAbsent(type, ListenerMethods::annotated)
                        .forEach((method, listener) -> subscribe(bean, method, listener));
            }
        }
    }

    private @Nullable Class<?> typeOf(String bean) {
        if (ScopedProxyUtils.isScopedTarget(bean)) {
            return null; // Its proxy stands for it.
        }
        Class<?> type = beans.containsSingleton(bean)
                ? AutoProxyUtils.determineTargetClass(beans, bean)
                : beans.getType(bean, false);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private static Map<Method, StreamEndedListener> annotated(Class<?> type) {
        try {
            return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<StreamEndedListener>)
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, StreamEndedListener.class));
        } catch (IllegalStateException | LinkageError unreadable) {
            return Map.of(); // A library's class whose methods name an optional dependency that is absent.
        }
    }

    private void subscribe(String bean, Method method, StreamEndedListener listener) {
        String own = bean + "." + method.getName();
        if (method.getReturnType() != void.class
                || !List.of(method.getParameterTypes()).equals(List.of(StreamEndedEvent.class))) {
            throw invalid(
                    own,
                    "has the wrong signature",
                    "Make it a void method that takes one StreamEndedEvent, and returns when it has handled it.");
        }
        if (subscribed.add(own)) {
            String group = groupOf(own, listener);
            groups.channel(group).subscribe(message -> {
                Object target = beans.getBean(bean);
                Method invocable = AopUtils.selectInvocableMethod(method, target.getClass());
                ReflectionUtils.makeAccessible(invocable);
                ReflectionUtils.invokeMethod(invocable, target, message.getPayload());
            });
        }
    }

    private String groupOf(String own, StreamEndedListener listener) {
        String group = listener.group().isEmpty()
                ? environment.getProperty("spring.application.name", "application") + "/" + own
                : requireNonNullElse(beans.resolveEmbeddedValue(listener.group()), "")
                        .strip();
        if (group.isEmpty()
                || group.length() > LONGEST_GROUP
                || !InputRules.isPrintable(group)
                || group.contains("${")) {
            throw invalid(
                    own,
                    "has an invalid group",
                    "Name a group of 1 to " + LONGEST_GROUP
                            + " characters with no control character, and set each property that it refers to.");
        }
        return group;
    }

    private static StreamSetupException invalid(String method, String problem, String action) {
        return new StreamSetupException(
                "The @StreamEndedListener method " + method + " " + problem + ".", action, null);
    }
}
