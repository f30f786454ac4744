package serving

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const (
	reviewTimeout = 10 * time.Second
	// A verdict is kept, so that a scrape seldom costs the API server anything.
	allowedFor, refusedFor = time.Minute, 30 * time.Second
	mostVerdicts           = 1024
	authenticatedGroup     = "system:authenticated"
)

// reviewer asks the API server whose a bearer token is, and whether that user may make a request.
type reviewer struct {
	tokens   authentication.TokenReviewInterface
	access   authorization.SubjectAccessReviewInterface
	verdicts *cache.LRUExpireCache
}

func onlyAuthorized(config *rest.Config, httpClient *http.Client) (metricsserver.Filter, error) {
	tokens, tokensErr := authentication.NewForConfigAndClient(config, httpClient)
	access, accessErr := authorization.NewForConfigAndClient(config, httpClient)
	if err := errors.Join(tokensErr, accessErr); err != nil {
		return nil, err
	}
	r := reviewer{tokens.TokenReviews(), access.SubjectAccessReviews(), cache.NewLRUExpireCache(mostVerdicts)}
	return func(log logr.Logger, next http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			status, err := r.verdict(request)
			if err != nil {
				log.Error(err, "Cannot tell whether a request for diagnostics is allowed")
				status = http.StatusInternalServerError
			}
			if status != http.StatusOK {
				http.Error(w, http.StatusText(status), status)
				return
			}
			next.ServeHTTP(w, request)
		}), nil
	}, nil
}

// verdict returns the HTTP status that a request deserves.
func (r reviewer) verdict(request *http.Request) (int, error) {
	header := strings.Fields(request.Header.Get("Authorization"))
	if len(header) != 2 || !strings.EqualFold(header[0], "Bearer") {
		return http.StatusUnauthorized, nil
	}
	token, asked := header[1], authorizationv1.NonResourceAttributes{Verb: strings.ToLower(request.Method), Path: request.URL.Path}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", token, asked.Verb, asked.Path))
	if known, found := r.verdicts.Get(key); found {
		return known.(int), nil //nolint:errcheck // only this function adds to it
	}
	ctx, cancel := context.WithTimeout(request.Context(), reviewTimeout)
	defer cancel()
	status, err := r.review(ctx, token, asked)
	if status == http.StatusOK {
		r.verdicts.Add(key, status, allowedFor)
	} else if err == nil {
		r.verdicts.Add(key, status, refusedFor)
	}
	return status, err
}

func (r reviewer) review(ctx context.Context, token string, asked authorizationv1.NonResourceAttributes) (int, error) {
	who, err := r.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil {
		return 0, fmt.Errorf("reviewing the token: %w", err)
	}
	if !who.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}
	user := who.Status.User
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{}, NonResourceAttributes: &asked,
	}
	if !slices.Contains(spec.Groups, authenticatedGroup) && !slices.Contains(spec.Groups, "system:unauthenticated") {
		spec.Groups = append(spec.Groups, authenticatedGroup)
	}
	for key, values := range user.Extra {
		spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	may, err := r.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	switch {
	case err != nil:
		return 0, fmt.Errorf("reviewing the access of %s: %w", user.Username, err)
	case !may.Status.Allowed || may.Status.Denied:
		return http.StatusForbidden, nil
	}
	return http.StatusOK, nil
}
