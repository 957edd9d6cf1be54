package dev.workflowstream.autoconfigure;

import dev.workflowstream.StreamSetupException;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Refuses any {@code workflow.stream.*} duration that has no unit, which Boot would take for milliseconds. */
final class DurationUnits extends AbstractBindHandler {

    private static final ConfigurationPropertyName OURS = ConfigurationPropertyName.of("workflow.stream");
    private static final Pattern NUMBER_BUT_ZERO = Pattern.compile("[+-]?0*[1-9]\\d*");

    DurationUnits(BindHandler parent) {
        super(parent);
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (OURS.isAncestorOf(name) && Duration.class.equals(target.getType().resolve())) {
            context.getBinder().bind(name, Bindable.of(String.class)).ifBound(value -> check(name, value.strip()));
        }
        return super.onStart(name, target, context);
    }

    private static void check(ConfigurationPropertyName name, String value) {
        if (NUMBER_BUT_ZERO.matcher(value).matches()) {
            throw new StreamSetupException(
                    name + " cannot be '" + value + "'.",
                    "Add a unit: %1$sms, %1$ss, %1$sm, %1$sh or %1$sd.".formatted(value),
                    null);
        }
    }
}
