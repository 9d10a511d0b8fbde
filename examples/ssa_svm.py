"""SSA-SVM: sparrow search tunes a support vector machine's C and gamma."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fastswarm import SwarmSearchCV

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

space = {"svc__C": (0.01, 1000.0, "log"), "svc__gamma": (1e-4, 1.0, "log")}
search = SwarmSearchCV(make_pipeline(StandardScaler(), SVC()), space, method="ssa", n_iter=40, random_state=0)
search.fit(X_train, y_train)
print(search.best_params_)
print("test accuracy", search.score(X_test, y_test))
