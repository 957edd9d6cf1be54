package dev.workflowstream.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** What a figure means. A sample is multiplied by {@code factor}. */
public record Unit(String label, double factor) {

    public static final Unit MILLIS = of("ms");
    public static final Unit MICROS = of("µs");
    public static final Unit CHUNKS = of("chunks/s");

    public static Unit of(String label) {
        return new Unit(label, 1);
    }

    /** For samples in chunks per second: large chunks are shown in MB/s. */
    public static Unit speed(Shape shape) {
        return shape.size() < 10_000 ? CHUNKS : new Unit("MB/s", shape.size() / 1e6);
    }

    /** Empty for what could not be measured. */
    public String format(double sample) {
        return Double.isNaN(sample) ? "" : round(sample * factor) + " " + label;
    }

    public static String round(double value) {
        if (!Double.isFinite(value)) {
            return String.valueOf(value);
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }
}
