<configuration>
  <!-- Standard output carries only results. -->
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <!-- It complains when a pool is closed while it is still filling. -->
  <logger name="com.zaxxer.hikari.pool.HikariPool" level="ERROR"/>
  <!-- A server that dies would be reported once for each client. -->
  <logger name="reactor.netty.http.client" level="ERROR"/>
  <root level="WARN"><appender-ref ref="err"/></root>
</configuration>
