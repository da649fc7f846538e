import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/**
 * Gives a broker MSK's two IAM mechanisms, and lets the mock in aws.py judge each login. It is
 * loaded as a Java agent, which puts it on the broker's class path.
 */
public class MskValidator implements AuthenticateCallbackHandler, SaslServerFactory {
  private static final String MECHANISM = "AWS_MSK_IAM";
  private static String mockUrl;

  public static void premain(String url) {
    mockUrl = url;
    Provider provider = new Provider("MSK", "1", "MSK IAM for tests") {};
    provider.put("SaslServerFactory." + MECHANISM, MskValidator.class.getName());
    Security.addProvider(provider);
  }

  /** When the session ends, in milliseconds since 1970, or null if the login is refused. */
  private static Long sessionEnd(String mechanism, byte[] proof) {
    try {
      var url = URI.create(mockUrl + "/login/" + mechanism).toURL();
      var call = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
      call.setDoOutput(true);
      call.getOutputStream().write(proof);
      if (call.getResponseCode() != 200)
        return null;
      return Long.valueOf(new String(call.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new SaslAuthenticationException("the mock did not answer", error);
    }
  }

  // OAUTHBEARER

  public void configure(Map<String, ?> configs, String name, List<AppConfigurationEntry> jaas) {}

  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    if (!(callbacks[0] instanceof OAuthBearerValidatorCallback login)) {
      throw new UnsupportedCallbackException(callbacks[0]);
    }
    Long end = sessionEnd("OAUTHBEARER", login.tokenValue().getBytes(StandardCharsets.UTF_8));
    if (end == null)
      login.error("invalid_token", null, null);
    else
      login.token(new BasicOAuthBearerToken(login.tokenValue(), Set.of(), end, "iam", null));
  }

  public void close() {}

  // AWS_MSK_IAM

  public String[] getMechanismNames(Map<String, ?> properties) {
    return new String[] {MECHANISM};
  }

  public SaslServer createSaslServer(
      String name, String protocol, String host, Map<String, ?> options, CallbackHandler handler) {
    return new IamServer();
  }

  private static class IamServer implements SaslServer {
    private Long end;

    public byte[] evaluateResponse(byte[] payload) {
      end = sessionEnd(MECHANISM, payload);
      if (end == null)
        throw new SaslAuthenticationException("Access denied");
      return "{\"version\":\"2020_10_22\",\"request-id\":\"1\"}".getBytes(StandardCharsets.UTF_8);
    }

    public Object getNegotiatedProperty(String name) {
      return name.equals("CREDENTIAL.LIFETIME.MS") ? end : null;
    }

    public String getMechanismName() {
      return MECHANISM;
    }

    public boolean isComplete() {
      return end != null;
    }

    public String getAuthorizationID() {
      return "iam";
    }

    public byte[] unwrap(byte[] bytes, int offset, int length) {
      throw new IllegalStateException();
    }

    public byte[] wrap(byte[] bytes, int offset, int length) {
      throw new IllegalStateException();
    }

    public void dispose() {}
  }
}
