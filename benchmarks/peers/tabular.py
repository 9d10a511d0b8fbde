"""Other ways to fit a table, at their defaults and on one thread. Each takes (classifies, seed, training X)."""

from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler


def on_standardised(network, classifies):
    encoder = make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    model = make_pipeline(encoder, StandardScaler(), network)
    return model if classifies else TransformedTargetRegressor(model, transformer=StandardScaler())


def mlp(classifies, seed, X):
    return on_standardised((MLPClassifier if classifies else MLPRegressor)(max_iter=500, random_state=seed), classifies)


def catboost(classifies, seed, X):
    from catboost import CatBoostClassifier, CatBoostRegressor

    categories = tuple(X.select_dtypes("category"))
    kind = CatBoostClassifier if classifies else CatBoostRegressor
    return kind(random_seed=seed, thread_count=1, verbose=False, allow_writing_files=False, cat_features=categories)


def lightgbm(classifies, seed, X):
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMClassifier if classifies else LGBMRegressor)(random_state=seed, n_jobs=1, verbose=-1)


def realmlp(classifies, seed, X):
    """It takes no blanks. For a fair log loss, classes stop on the cross-entropy and have no label smoothing."""
    import torch

    torch.jit.script = lambda function: function  # gone from PyTorch; pytabkit puts it on functions that it never calls
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    common = {"random_state": seed, "n_threads": 1, "device": "cpu", "verbosity": 0}
    if classifies:
        network = RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **common)
    else:
        network = RealMLP_TD_Regressor(**common)
    medians = X.median(numeric_only=True).fillna(0)
    return make_pipeline(FunctionTransformer(lambda rows: rows.fillna(medians)), network)


PEERS = {"CatBoost": catboost, "LightGBM": lightgbm, "RealMLP": realmlp, "scikit-learn MLP": mlp}


def with_categories(X):
    """Plain column names, and text as categories among which a blank is one."""
    X = X.set_axis([f"x{place}" for place in range(X.shape[1])], axis=1)
    texts = X.select_dtypes(exclude="number").columns
    return X.assign(**{name: X[name].astype(object).fillna("").map(str).astype("category") for name in texts})
